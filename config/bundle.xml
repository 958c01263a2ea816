<?xml version="1.0" encoding="UTF-8"?>
<!-- A lake's bundle jar. docs/architecture.md explains its two halves. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>bundle</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <files>
    <file>
      <source>${maven.multiModuleProjectDirectory}/LICENSE</source>
      <outputDirectory>META-INF</outputDirectory>
    </file>
    <file>
      <source>${project.basedir}/NOTICE</source>
      <outputDirectory>META-INF</outputDirectory>
    </file>
    <file>
      <source>${maven.multiModuleProjectDirectory}/config/BSD</source>
      <outputDirectory>META-INF/licenses</outputDirectory>
    </file>
  </files>
  <dependencySets>
    <!-- What Flink sees: our classes that need nothing but Flink. -->
    <dependencySet>
      <includes>
        <include>io.flusstiering:fluss-tiering-core</include>
      </includes>
      <useProjectArtifact>false</useProjectArtifact>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>io/flusstiering/*.class</include>
          <include>io/flusstiering/cli/**</include>
          <include>io/flusstiering/flink/**</include>
          <include>io/flusstiering/isolation/**</include>
          <include>io/flusstiering/options/**</include>
          <include>io/flusstiering/round/**</include>
          <include>io/flusstiering/sql/**</include>
          <include>META-INF/services/**</include>
        </includes>
      </unpackOptions>
    </dependencySet>
    <!-- What only our class loader sees. Of two files with one name, the first is kept. -->
    <dependencySet>
      <outputDirectory>META-INF/fluss-tiering/${lake}</outputDirectory>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>META-INF/*.SF</exclude>
          <exclude>META-INF/*.RSA</exclude>
          <exclude>META-INF/maven/**</exclude>
          <exclude>%regex[(META-INF/)?([^/]*(LICENSE|NOTICE)[^/]*|licenses/.*)]</exclude>
          <exclude>META-INF/services/org.apache.flink.*</exclude>
          <exclude>org/slf4j/**</exclude>
          <!-- Native code for processors that Flink is not built for. -->
          <exclude>librocksdbjni-linux32*</exclude>
          <exclude>librocksdbjni-linux-ppc*</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
    <!-- Each jar's licence and notice files, apart, because their names are the same. -->
    <dependencySet>
      <outputDirectory>META-INF/licenses/${artifact.artifactId}-${artifact.version}</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>%regex[(META-INF/)?([^/]*(LICENSE|NOTICE)[^/]*|licenses/.*)]</include>
        </includes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
