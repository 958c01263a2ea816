package io.flusstiering.e2e.production;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.Loopback;
import io.flusstiering.playground.TieringJob;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A bundle jar in a JVM of its own, with no more jars than docs/storage.md asks for. */
record BundledJob(JavaProcess process) implements AutoCloseable {
  private static final String COMMIT = "Committed [1-9]\\d* rows of ";

  /** A mirror if the options name tables, or else the service. */
  static BundledJob start(Map<String, String> options, ClassPath added) {
    List<String> args =
        new ArrayList<>(options.containsKey("tables") ? List.of("mirror") : List.of());
    options.forEach((key, value) -> args.addAll(List.of("--" + key, value)));
    args.addAll(List.of("-Dparallelism.default=1", "-Drest.bind-port=0"));
    Loopback.FLINK_SETTINGS.forEach((key, value) -> args.add("-D" + key + "=" + value));
    // Flink sorts its lib by name, which puts fluss-fs-s3 before Hadoop, and Hive after it.
    ClassPath jars =
        ClassPath.flink(ClassPath.FLINK_2)
            .plus(ClassPath.flussS3Plugin())
            .plus(TieringJob.ourClassPath(options.get("datalake.format"), ClassPath.FLINK_2))
            .plus(added);
    return new BundledJob(
        JavaProcess.of(jars, TieringJob.MAIN_CLASS)
            .args(args)
            .start(TestLake.scratch("job").resolve("job.log")));
  }

  void awaitCommits(TestTable table, int count) {
    process.await(
        count + " commits of " + table.path(),
        Site.PATIENCE,
        () -> process.output().split(COMMIT + table.path() + " ", -1).length > count);
  }

  @Override
  public void close() {
    process.kill();
  }
}
