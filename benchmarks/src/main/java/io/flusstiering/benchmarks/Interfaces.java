package io.flusstiering.benchmarks;

import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.JobArguments;
import io.flusstiering.playground.SourceTable;
import io.flusstiering.playground.SqlClient;
import io.flusstiering.playground.TieringJob;
import io.flusstiering.playground.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.metadata.TableDescriptor;

/**
 * The same tables through each way of running our job. These share an engine, so should be level.
 */
final class Interfaces {
  private enum Way {
    SERVICE("service"),
    COMMAND_LINE("mirror, command line"),
    DATA_STREAM("mirror, DataStream"),
    SQL("mirror, SQL client"),
    EXPORT("export, DataStream");

    private final String label;

    Way(String label) {
      this.label = label;
    }
  }

  private record Table(Shape shape, SourceTable source) {
    long fill(double scale) {
      return shape.rows().write(source, scale);
    }
  }

  private Interfaces() {}

  /** All ways tier the same tables, each while the others are frozen. */
  static void run(Bench bench) {
    Options options = bench.options();
    List<Shape> shapes = options.chosen(Shapes.all(), List.of(Shapes.LOG));
    List<Table> warmUp = create(bench, "warm_up", shapes, 1);
    List<Table> timed = create(bench, "timed", shapes, options.runs());
    warmUp.forEach(table -> table.fill(options.scale() * options.warmUp()));
    Map<Way, RunningJob> jobs = new EnumMap<>(Way.class);
    try {
      for (Way way : Way.values()) {
        Warehouse target = target(bench, way);
        RunningJob job = bench.start(Job.OURS, builder(way, bench.cluster(), target), target);
        jobs.put(way, job);
        warmUp.forEach(table -> job.awaitCommit(table.source()));
        job.freeze();
      }
      for (Table table : timed) {
        long rows = table.fill(options.scale());
        jobs.forEach(
            (way, job) ->
                bench.add(
                    table.shape().name(), way.label, job.commitAndFreeze(table.source(), rows)));
      }
    } finally {
      jobs.values().forEach(RunningJob::close);
    }
    for (Table table : timed.subList(0, shapes.size())) {
      jobs.keySet().forEach(way -> Bench.check(table.source(), target(bench, way)));
    }
  }

  private static List<Table> create(Bench bench, String name, List<Shape> shapes, int times) {
    List<Table> tables = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      for (Shape shape : shapes) {
        TableDescriptor.Builder table =
            TableDescriptor.builder(shape.table())
                .property(RunningJob.ENABLED, "true")
                .property(RunningJob.FRESHNESS, "1s");
        tables.add(new Table(shape, bench.create(name, table.build())));
      }
    }
    return tables;
  }

  private static Warehouse target(Bench bench, Way way) {
    Path dir = bench.cluster().dir().resolve("mirror").resolve(way.name());
    return way == Way.SERVICE
        ? bench.warehouse()
        : new Warehouse(bench.cluster().lakeFormat(), Directories.create(dir));
  }

  private static JavaProcess.Builder builder(Way way, FlussCluster cluster, Warehouse target) {
    List<String> given = new ArrayList<>(List.of("--tables", Bench.DATABASE + ".*"));
    given.add(Job.PATIENT_HEARTBEAT);
    target.prefixedOptions().forEach((key, value) -> given.addAll(List.of("--" + key, value)));
    List<String> mirror = TieringJob.arguments(cluster, given.toArray(String[]::new));
    ClassPath classPath = TieringJob.ourClassPath(target.lake(), ClassPath.FLINK_2);
    JavaProcess.Builder program =
        JavaProcess.of(
            classPath.plus(ClassPath.of(Interfaces.class)), DataStreamMirror.class.getName());
    return switch (way) {
      case SERVICE -> TieringJob.oursBuilder(cluster, ClassPath.FLINK_2, Job.PATIENT_HEARTBEAT);
      case COMMAND_LINE ->
          JavaProcess.of(classPath, TieringJob.MAIN_CLASS).args("mirror").args(mirror);
      case DATA_STREAM -> program.args(mirror);
      case EXPORT -> program.args(mirror).args("--bounded", "true");
      case SQL -> sqlClient(cluster, JobArguments.parse(mirror.toArray(String[]::new)));
    };
  }

  private static JavaProcess.Builder sqlClient(FlussCluster cluster, JobArguments mirror) {
    Map<String, String> options = mirror.flags();
    options.put("connector", "fluss-tiering");
    StringBuilder script = new StringBuilder();
    mirror
        .flinkSettings()
        .forEach(
            (key, value) -> script.append("SET " + SqlClient.options(Map.of(key, value)) + ";\n"));
    script.append("CREATE TABLE commits (source_table STRING, row_count BIGINT)\n");
    script.append("WITH (" + SqlClient.options(options) + ");\n");
    // For a bare SELECT, the client would poll for rows on the job's own cores.
    script.append(
        "CREATE TABLE nowhere WITH ('connector' = 'blackhole') AS SELECT * FROM commits;\n");
    Path dir = Directories.createUnique(cluster.dir(), "sql");
    return SqlClient.builder(ClassPath.sqlClient().plus(ClassPath.bundle(mirror.lake())), dir)
        .args("--file", Directories.write(dir.resolve("mirror.sql"), script.toString()).toString());
  }
}
