<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.flusstiering</groupId>
    <artifactId>fluss-tiering-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>e2e-tests</artifactId>
  <description>Tests against real Fluss, Flink and both lakes.</description>

  <properties>
    <groups>!slow &amp; !production &amp; !containers</groups>
    <!-- One JVM leaves much of two cores idle, as its tests wait for servers. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.flusstiering</groupId>
      <artifactId>fluss-tiering-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.flusstiering</groupId>
      <artifactId>fluss-tiering-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.flusstiering</groupId>
      <artifactId>fluss-tiering-paimon</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.flusstiering</groupId>
      <artifactId>fluss-tiering-paimon</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.flusstiering</groupId>
      <artifactId>fluss-tiering-iceberg</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.flusstiering</groupId>
      <artifactId>playground</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-base</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-api-java-bridge</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-planner-loader</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-runtime</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-metrics-prometheus</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-runtime</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.53.4.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <version>2.0.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!--
      Each runs only the tests with its tag, which the default run leaves out. They run one at a
      time, since they start more servers or wait on short leases.
    -->
    <profile>
      <id>slow</id>
      <properties>
        <groups>slow</groups>
        <forkCount>1</forkCount>
      </properties>
    </profile>
    <!-- Needs the programs that .ci/install-servers installs. -->
    <profile>
      <id>production</id>
      <properties>
        <groups>production</groups>
        <forkCount>1</forkCount>
      </properties>
    </profile>
    <!-- Needs a Docker engine. -->
    <profile>
      <id>containers</id>
      <properties>
        <groups>containers</groups>
        <forkCount>1</forkCount>
      </properties>
    </profile>
  </profiles>
</project>
