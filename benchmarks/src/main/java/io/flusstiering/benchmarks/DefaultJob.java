package io.flusstiering.benchmarks;

import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SourceTable;
import io.flusstiering.playground.TieringJob;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.types.DataTypes;

/**
 * Our service with its default options, in the memory of a default TaskManager, which the
 * JobManager shares with it here.
 */
final class DefaultJob implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(20);
  private static final List<String> MEMORY =
      List.of(
          "-Xmx512m",
          "-XX:MaxDirectMemorySize=256m",
          "-XX:MaxMetaspaceSize=256m",
          "-XX:+ExitOnOutOfMemoryError",
          "-XX:NativeMemoryTracking=summary");
  private static final Pattern COMMIT =
      Pattern.compile("(?m)^([\\d:.]{12}) .* Committed (\\d+) rows of (\\S+) ");

  /** A commit as the job has logged it, which it does after Fluss has heard of it too. */
  record Commit(long timeMillis, long rows) {}

  private final FlussCluster cluster;
  private final JavaProcess process;

  DefaultJob(Bench bench, String... options) {
    cluster = bench.cluster();
    List<String> flags = new ArrayList<>(MEMORY);
    flags.addAll(bench.options().jvmFlags());
    JavaProcess.Builder builder =
        TieringJob.oursBuilder(
                cluster,
                ClassPath.FLINK_2,
                Job.PATIENT_HEARTBEAT,
                "--fluss.tiering.poll.table.interval",
                "1s")
            .args(options);
    process = TieringJob.start(cluster, "ours", builder.tuning(flags));
  }

  /** A tiered table of {@code (id, name)} in one bucket. */
  static TableDescriptor.Builder table(boolean keyed, Duration freshness) {
    Schema.Builder schema =
        Schema.newBuilder().column("id", DataTypes.BIGINT()).column("name", DataTypes.STRING());
    return TableDescriptor.builder()
        .schema((keyed ? schema.primaryKey("id") : schema).build())
        .distributedBy(1)
        .property(RunningJob.ENABLED, "true")
        .property(RunningJob.FRESHNESS, freshness.toMillis() + "ms");
  }

  JavaProcess process() {
    return process;
  }

  void awaitTiered(SourceTable table, long offsets) {
    await("the rows of " + table.path(), () -> cluster.tieredOffsets(table.path()) >= offsets);
  }

  void await(String what, BooleanSupplier condition) {
    process.await(
        what,
        PATIENCE,
        () -> {
          boolean met = condition.getAsBoolean();
          LockSupport.parkNanos(met ? 0 : Duration.ofMillis(50).toNanos());
          return met;
        });
  }

  /** By table, oldest first. */
  Map<String, List<Commit>> commits() {
    Map<String, List<Commit>> commits = new HashMap<>();
    for (Matcher line = COMMIT.matcher(process.output()); line.find(); ) {
      commits
          .computeIfAbsent(line.group(3), table -> new ArrayList<>())
          .add(new Commit(lastAt(LocalTime.parse(line.group(1))), Long.parseLong(line.group(2))));
    }
    return commits;
  }

  /** How long the table's first compaction took, if it has ended. */
  Optional<Duration> compactionOf(SourceTable table) {
    Matcher line =
        Pattern.compile("Compacted " + Pattern.quote(table.path().toString()) + " in (\\d+) ms")
            .matcher(process.output());
    return line.find()
        ? Optional.of(Duration.ofMillis(Long.parseLong(line.group(1))))
        : Optional.empty();
  }

  /** What the process holds now. Direct memory counts all that Java code allocates off the heap. */
  String resources() {
    return String.format(
        Locale.ROOT,
        "%.1f MB live heap, %.1f MB direct, %d threads, %d open files",
        jcmd("GC.class_histogram", "Total +\\d+ +(\\d+)") / 1e6,
        jcmd("VM.native_memory", "Other \\(reserved=\\d+KB, committed=(\\d+)KB") * 1024 / 1e6,
        count("task"),
        count("fd"));
  }

  @Override
  public void close() {
    process.kill();
  }

  private static long lastAt(LocalTime time) {
    ZoneId zone = ZoneId.systemDefault();
    LocalDateTime today = time.atDate(LocalDate.now(zone));
    LocalDateTime then = today.isAfter(LocalDateTime.now(zone)) ? today.minusDays(1) : today;
    return then.atZone(zone).toInstant().toEpochMilli();
  }

  private long jcmd(String command, String figure) {
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    try {
      Process call = new ProcessBuilder(jcmd.toString(), "" + process.pid(), command).start();
      String output = new String(call.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      Matcher found = Pattern.compile(figure).matcher(output);
      if (!found.find()) {
        throw new IllegalStateException("jcmd " + command + " has answered: " + output);
      }
      return Long.parseLong(found.group(1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private long count(String kind) {
    try (Stream<Path> entries = Files.list(Path.of("/proc", "" + process.pid(), kind))) {
      return entries.count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
