package io.flusstiering.playground.chaos;

import io.flusstiering.playground.Await;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.TieringJob;
import io.flusstiering.playground.chaos.FaultyFiles.Health;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Tiers a log and a keyed table, both under writes, through a seeded series of faults. Rows must
 * flow again after each fault, and the lake must equal Fluss at each check. Upkeep runs all along,
 * and must leave no stray file. The seed fixes the faults and their lengths, but not where in a
 * round they strike.
 */
public final class Chaos {
  private static final int FAULTS_A_CHECK = 25;

  /** Longer than a lease, which a killed job may leave behind. */
  private static final Duration PATIENCE = Duration.ofMinutes(6);

  /** What a run has come through, and how many rows its checks have compared. */
  public record Outcome(Map<Fault, Integer> faults, long rows) {}

  private final FlussCluster fluss;
  private final Path fileControl;
  private final Random random;
  private final PrintStream out;
  private Deployment job;
  private List<BusyTable> tables = List.of();

  private Chaos(FlussCluster fluss, long seed, PrintStream out) {
    this.fluss = fluss;
    this.out = out;
    random = new Random(seed);
    fileControl = fluss.dir().resolve("file-health");
    Health.GOOD.writeTo(fileControl);
    job = Deployment.start(fluss, fileControl);
  }

  /** Takes a directory to work in, and optionally the lake, the number of faults and the seed. */
  public static void main(String[] args) {
    String lake = args.length > 1 ? args[1] : "paimon";
    if (args.length > 4
        || !List.of("paimon", "iceberg").contains(lake)
        || !List.of(args).stream().skip(2).allMatch(number -> number.matches("\\d{1,9}"))) {
      System.err.println("Usage: ./chaos [paimon|iceberg] [faults, 200] [seed, random]");
      System.exit(2);
    }
    int faults = args.length > 2 ? Integer.parseInt(args[2]) : 200;
    long seed = args.length > 3 ? Long.parseLong(args[3]) : new Random().nextInt(1_000_000);
    Path dir = Directories.createUnique(Path.of(args[0]), lake);
    System.out.printf("%d faults on %s with seed %d. Logs are in %s%n", faults, lake, seed, dir);
    try {
      Outcome outcome = run(dir, lake, faults, seed, System.out);
      outcome.faults().forEach((fault, count) -> System.out.printf("%5d %s%n", count, fault));
      System.out.printf(
          "PASSED: %d faults, none of %d rows lost or doubled%n", faults, outcome.rows());
    } catch (RuntimeException | AssertionError e) {
      System.out.println("FAILED: " + e);
      e.printStackTrace(System.out);
      System.exit(1);
    }
    Directories.delete(dir);
    System.exit(0);
  }

  /** Throws if tiering stays stuck, or if a row is lost or doubled. */
  public static Outcome run(Path dir, String lake, int faults, long seed, PrintStream out) {
    try (FlussCluster fluss = FlussCluster.start(dir, lake, FlussCluster.QUICK_TO_KILL)) {
      Chaos chaos = new Chaos(fluss, seed, out);
      try {
        return chaos.endure(Fault.draw(faults, chaos.random));
      } finally {
        chaos.tables.forEach(BusyTable::stopWriting);
        chaos.job.close();
      }
    }
  }

  private Outcome endure(List<Fault> faults) {
    Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
    long rows = 0;
    for (int done = 0; done < faults.size(); ) {
      // New tables after each check, so that a check need not read all rows again.
      tables =
          List.of(
              BusyTable.start(fluss, "log_" + done, false, random.nextLong()),
              BusyTable.start(fluss, "keyed_" + done, true, random.nextLong()));
      awaitFlow();
      do {
        Fault fault = faults.get(done++);
        long start = System.nanoTime();
        inject(fault);
        awaitFlow();
        counts.merge(fault, 1, Integer::sum);
        out.printf("%4d %-31s %5.1f s%n", done, fault, (System.nanoTime() - start) / 1e9);
      } while (done < faults.size() && done % FAULTS_A_CHECK != 0);
      rows += check();
    }
    return new Outcome(counts, rows);
  }

  private void inject(Fault fault) {
    switch (fault) {
      case KILL_JOB -> {
        inMidRound(job::close);
        job = Deployment.start(fluss, fileControl);
      }
      case KILL_TASK_MANAGER -> {
        inMidRound(job.taskManager()::kill);
        job.replaceTaskManager();
      }
      case KILL_COORDINATOR -> {
        inMidRound(fluss.coordinator()::kill);
        fluss.restartCoordinator();
      }
      case KILL_TABLET_SERVER -> {
        inMidRound(this::killTabletServer);
        fluss.restartTabletServer();
      }
      case SECOND_JOB -> runSecondJob();
      case FREEZE_TASK_MANAGER_UNTIL_LOST -> {
        inMidRound(job.taskManager()::freeze);
        pause(6_000, 7_000);
        job.taskManager().thaw();
      }
      case FREEZE_TASK_MANAGER -> freeze(job.taskManager());
      case FREEZE_JOB_MANAGER -> freeze(job.jobManager());
      case FREEZE_COORDINATOR -> freeze(fluss.coordinator());
      case FREEZE_TABLET_SERVER -> freeze(fluss.tabletServer());
      case FAIL_FILE_CALLS -> disturbFiles(new Health(5 << random.nextInt(5), 0));
      case SLOW_FILE_CALLS -> disturbFiles(new Health(0, 10 << random.nextInt(6)));
    }
  }

  /** Slow files stretch the rounds, so that the blow is likely to fall inside of one. */
  private void inMidRound(Runnable blow) {
    new Health(0, 10).writeTo(fileControl);
    pause(500, 1_500);
    blow.run();
    Health.GOOD.writeTo(fileControl);
  }

  /**
   * The first job is frozen in a round while a second takes its tables. Then it goes on with what
   * it was doing, beside the other.
   */
  private void runSecondJob() {
    inMidRound(job.taskManager()::freeze);
    job.jobManager().freeze();
    try (JavaProcess second = TieringJob.ours(fluss, ClassPath.FLINK_2)) {
      second.awaitOutput("Round ", PATIENCE);
      pause(0, 2_000);
      job.taskManager().thaw();
      pause(0, 1_000);
      job.jobManager().thaw();
      awaitFlow();
      second.stop();
    }
  }

  private void killTabletServer() {
    tables.forEach(BusyTable::holdWrites);
    fluss.killTabletServer();
    tables.forEach(BusyTable::resumeWrites);
  }

  private void freeze(JavaProcess process) {
    pause(0, 600);
    process.freeze();
    pause(200, 1_200);
    process.thaw();
  }

  private void disturbFiles(Health health) {
    health.writeTo(fileControl);
    pause(900, 1_400);
    Health.GOOD.writeTo(fileControl);
  }

  /** Waits until Fluss knows of a row in the lake, for each table, that is yet to be written. */
  private void awaitFlow() {
    Map<BusyTable, Long> ends = new HashMap<>();
    await(
        "rows to flow",
        () -> {
          tables.forEach(table -> ends.computeIfAbsent(table, BusyTable::writtenOffsets));
          return ends.entrySet().stream().allMatch(e -> e.getKey().tieredOffsets() > e.getValue());
        });
  }

  private long check() {
    long start = System.nanoTime();
    // The files of a killed round or compaction are known to be dead once another has committed.
    Map<BusyTable, Integer> before = new HashMap<>();
    tables.forEach(table -> before.put(table, compactions(table)));
    await(
        "a compaction of each table",
        () -> before.entrySet().stream().allMatch(e -> compactions(e.getKey()) > e.getValue()));
    tables.forEach(BusyTable::stopWriting);
    long rows = 0;
    for (BusyTable table : tables) {
      await("the last rows to be tiered", table::isStillAndTiered);
      await("the files of dead rounds to be removed", () -> table.strayFiles().isEmpty());
      rows += table.verify();
      table.drop();
    }
    out.printf(
        "     The lake equals Fluss in %d rows, and has no stray file (%.1f s)%n",
        rows, (System.nanoTime() - start) / 1e9);
    return rows;
  }

  private int compactions(BusyTable table) {
    String line = "Compacted " + table.path() + " ";
    return (int) job.taskManager().output().lines().filter(each -> each.contains(line)).count();
  }

  private void await(String what, BooleanSupplier condition) {
    Await.until(
        () -> {
          try {
            if (condition.getAsBoolean()) {
              return true;
            }
          } catch (RuntimeException serverIsRecovering) {
            fluss.closeConnection();
          }
          LockSupport.parkNanos(Duration.ofMillis(80).toNanos());
          return false;
        },
        PATIENCE,
        () -> what + "; see " + job.jobManager().log());
  }

  private void pause(int leastMillis, int mostMillis) {
    long end =
        System.nanoTime() + Duration.ofMillis(random.nextInt(leastMillis, mostMillis)).toNanos();
    while (System.nanoTime() < end) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }
}
