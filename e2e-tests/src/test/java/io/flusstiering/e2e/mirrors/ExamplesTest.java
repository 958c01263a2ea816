package io.flusstiering.e2e.mirrors;

import static io.flusstiering.e2e.harness.Eventually.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.fail;

import io.flusstiering.e2e.completeness.Stamps;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlinkCluster;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import javax.tools.ToolProvider;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each example of the README and the docs on the table shop.orders, and requires its rows in
 * every lake that the example names. Commands go to a Flink cluster, with the real bundle.
 */
@Timeout(300)
@SuppressWarnings("try") // A job is a resource only to be closed.
class ExamplesTest {
  private static final int ORDERS = 20;
  private static final Pattern JOB_ID = Pattern.compile("submitted with JobID (\\w+)");
  private static final String JAVA_FRAME =
      """
      import io.flusstiering.*;
      import java.time.*;
      import java.util.*;
      import org.apache.flink.streaming.api.datastream.*;
      import org.apache.flink.streaming.api.environment.*;
      import org.apache.flink.table.api.DataTypes;
      import org.apache.flink.table.data.*;
      import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
      import org.apache.flink.table.types.DataType;
      public class Program implements java.util.function.Consumer<StreamExecutionEnvironment> {
        public void accept(StreamExecutionEnvironment env) { %s }
      }
      """;

  private static FlinkCluster flink;

  private final Path dir = TestLake.scratch("example");
  private final List<AutoCloseable> running = new ArrayList<>();

  @AfterAll
  static void stopFlink() {
    if (flink != null) {
      flink.close();
    }
  }

  @ParameterizedTest
  @MethodSource("io.flusstiering.e2e.mirrors.Example#all")
  void anExampleTiersTheOrders(Example example) throws Exception {
    List<TestLake> lakes =
        List.of(TestLake.values()).stream()
            .filter(l -> example.text().contains(l.format()))
            .toList();
    assertThat(lakes).as("the lakes that " + example + " names").isNotEmpty();
    assertThat(example.text().replace("localhost:9123", "").replace("file:///tmp/lake", ""))
        .as("places other than localhost:9123 and file:///tmp/lake, which this test cannot supply")
        .doesNotContainPattern("://|\\w:\\d{4}|\\s/\\w");
    FlussCluster fluss = example.isService() ? lakes.get(0).cluster() : Destination.fluss();
    Path root = example.isService() ? fluss.warehouse() : Directories.create(dir.resolve("lake"));
    String text =
        example
            .text()
            .replace("/tmp/lake", root.toString())
            .replace("localhost:9123", fluss.bootstrapServers());
    try (TestTable orders = orders(fluss)) {
      try {
        if (example.isInspection()) {
          running.add(RunningJob.service(fluss, Map.of()));
          orders.awaitTiered();
          assertThat(inspect(example, text))
              .containsPattern("shop.orders\\W+(ok|equal|Committed 20 records)");
          return;
        }
        if (example.isTagging()) {
          running.add(
              RunningJob.service(
                  fluss,
                  Map.of("watermark.column", "order_date", "watermark.idle-timeout", "0 s")));
          orders.awaitTiered();
          inspect(example, text);
          assertThat(new Stamps(lakes.get(0), orders.lakeDirectory()).tags()).hasSize(1);
          return;
        }
        start(example, text, lakes.get(0));
        if (example.isService()) {
          orders.awaitTiered();
          orders.assertLakeEqualsModel();
        } else {
          lakes.forEach(lake -> awaitOrders(lake, root));
        }
      } finally {
        for (AutoCloseable job : running) {
          job.close();
        }
      }
    } finally {
      Directories.delete(root.resolve("shop"));
      Directories.delete(root.resolve("shop.db"));
    }
  }

  private void start(Example example, String text, TestLake lake) throws Exception {
    switch (example.language()) {
      case "sql" -> runSql(text, example.isExport() || example.isSink());
      case "java" -> runJava(text, program -> submit(program, example.isSink()));
      case "sh" -> runFlink(words(text), example.isExport());
      case "yaml" -> {
        String file = Files.writeString(dir.resolve("options.yaml"), text).toString();
        List<String> words = new ArrayList<>(List.of("run", bundle(lake).toString()));
        words.addAll(example.isService() ? List.of() : List.of("mirror"));
        words.addAll(List.of("--config", file));
        runFlink(words, example.isExport());
      }
      default -> fail("Mark %s as sql, java, yaml or sh, so that it is run.", example);
    }
  }

  private String inspect(Example example, String text) throws Exception {
    if (example.language().equals("sh")) {
      try (JavaProcess client = flink().flink(words(text))) {
        return client.awaitSuccess(TestTable.PATIENCE);
      }
    }
    if (example.language().equals("java")) {
      runJava(text, program -> program.accept(new StreamExecutionEnvironment()));
      return "";
    }
    TableEnvironment sql = SqlTest.session("batch");
    StringBuilder rows = new StringBuilder();
    for (String statement : text.strip().split(";", 0)) {
      sql.executeSql(statement).collect().forEachRemaining(rows::append);
    }
    return rows.toString();
  }

  private void runSql(String script, boolean ends) throws Exception {
    TableEnvironment sql = SqlTest.session("streaming");
    for (String statement : script.replaceAll("--.*", "").strip().split(";")) {
      TableResult result = sql.executeSql(statement);
      if (ends) {
        result.collect().forEachRemaining(row -> {});
      } else {
        result.getJobClient().ifPresent(job -> running.add(() -> job.cancel().get()));
      }
    }
  }

  private void submit(Consumer<StreamExecutionEnvironment> program, boolean ends) {
    Configuration config = RunningJob.loopback();
    config.set(PipelineOptions.CLASSPATHS, List.of(dir.toUri().toString()));
    RunningJob job = RunningJob.start(program, config);
    running.add(job);
    if (ends) {
      assertThatCode(job::awaitEnd).doesNotThrowAnyException();
    }
  }

  @SuppressWarnings("unchecked") // The frame says what the class is.
  private void runJava(String statements, Consumer<Consumer<StreamExecutionEnvironment>> runner)
      throws Exception {
    Path source = Files.writeString(dir.resolve("Program.java"), JAVA_FRAME.formatted(statements));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .as("the compiler's status")
        .isZero();
    try (var loader =
        new URLClassLoader(new URL[] {dir.toUri().toURL()}, getClass().getClassLoader())) {
      Object program = loader.loadClass("Program").getConstructor().newInstance();
      runner.accept((Consumer<StreamExecutionEnvironment>) program);
    }
  }

  /** The arguments that a real shell would give to the example's one flink command. */
  private List<String> words(String command) throws Exception {
    assertThat(command.replace("\\\n", " ").lines().filter(line -> !line.matches("(#.*)?")))
        .singleElement()
        .asString()
        .startsWith("flink run ");
    Process shell =
        new ProcessBuilder("sh", "-c", "flink() { printf '%s\\n' \"$@\"; }\n" + command)
            .directory(dir.toFile())
            .start();
    List<String> words =
        new ArrayList<>(new String(shell.getInputStream().readAllBytes(), UTF_8).lines().toList());
    for (TestLake lake : TestLake.values()) {
      Path jar = bundle(lake);
      words.replaceAll(word -> word.endsWith(jar.getFileName().toString()) ? jar.toString() : word);
    }
    return words;
  }

  private static FlinkCluster flink() {
    if (flink == null) {
      flink =
          FlinkCluster.start(
              TestLake.scratch("flink"),
              ClassPath.flink(ClassPath.FLINK_2).plus(ClassPath.hadoop()),
              Map.of());
      flink.startTaskManager();
    }
    return flink;
  }

  private void runFlink(List<String> words, boolean ends) {
    try (JavaProcess client = flink().flink(words)) {
      String output = client.awaitSuccess(TestTable.PATIENCE);
      Matcher job = JOB_ID.matcher(output);
      assertThat(job.find()).as(output).isTrue();
      if (ends) {
        assertThat(output).contains("Exported " + ORDERS + " rows of shop.orders");
      } else {
        running.add(
            () -> flink.flink(List.of("cancel", job.group(1))).awaitSuccess(TestTable.PATIENCE));
      }
    }
  }

  private static void awaitOrders(TestLake lake, Path root) {
    String mark = lake == TestLake.PAIMON ? "snapshot-1" : "version-hint.text";
    await(
        "a " + lake.format() + " table",
        () -> Directories.files(root).stream().anyMatch(file -> file.endsWith(mark)));
    Path file =
        Directories.files(root).stream().filter(f -> f.endsWith(mark)).findAny().orElseThrow();
    TestTable.assertSameRows(
        lake.read(file.getParent().getParent(), List.of("id")),
        LongStream.range(0, ORDERS).mapToObj(id -> List.<Object>of(id)).toList());
  }

  private static Path bundle(TestLake lake) {
    return ClassPath.bundle(lake.format()).entries().get(0);
  }

  /** The demo's table. */
  private static TestTable orders(FlussCluster fluss) {
    Schema schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("customer_id", DataTypes.INT())
            .column("product", DataTypes.STRING())
            .column("total", DataTypes.DECIMAL(12, 2))
            .column("order_date", DataTypes.DATE())
            .build();
    TestTable orders =
        TestTable.create(
            fluss,
            TablePath.of("shop", "orders"),
            TestTable.describe(fluss, schema, Map.of()).build());
    Decimal total = Decimal.fromBigDecimal(new BigDecimal("12.50"), 12, 2);
    orders.write(
        LongStream.range(0, ORDERS)
            .mapToObj(id -> TestTable.row(id, (int) id % 3, "canoe", total, 20_450 + (int) id))
            .toList());
    return orders;
  }
}
