package io.flusstiering.e2e.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.ExternalEngine;
import io.flusstiering.e2e.harness.FileCalls;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.engine.TieringEngine;
import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.TableUpkeep.Effort;
import io.flusstiering.options.JobOptions;
import io.flusstiering.playground.Directories;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Plan;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.round.Run;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.TableStatus.State;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.util.function.ThrowingConsumer;

/** One random sequence of our actions and other engines' on one table, checked after every step. */
final class Lifecycle implements AutoCloseable {
  private static final int STEP_COUNT = 16;

  /**
   * The value of rows that another table had, and the prefix of values that another engine has
   * updated.
   */
  private static final String FOREIGN = "foreign";

  private static final String UPDATED = "updated-";

  @FunctionalInterface
  private interface Action {
    void run() throws Exception;
  }

  private record StagedRound(Plan plan, List<Written> written) {}

  private final Random random;
  private final SourceModel source;
  private final Rounds rounds;
  private final ExternalEngine external;
  private final List<String> steps = new ArrayList<>();

  /** Values whose update was concurrent with a round, and so may count as the later write. */
  private final Set<String> racedValues = new HashSet<>();

  /** The offsets of commits that Fluss may not have been told of. */
  private final Set<Long> unreportedOffsets = new HashSet<>();

  private final Engine inspector;
  private StagedRound staged;
  private Path backup;
  private boolean mayPause;
  private boolean isPaused;

  Lifecycle(TestLake lake, long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    source = new SourceModel(lake, random);
    rounds = source.rounds;
    external = rounds.external();
    inspector =
        new TieringEngine(
            new JobOptions(rounds.getCommandOptions()),
            new Run("", "", 0),
            TestLake.scratch("status"));
  }

  /** Returns the steps that it took. */
  List<String> run() {
    try {
      for (int step = 0; step < STEP_COUNT; step++) {
        takeStep(step);
        check();
      }
      runStep("final round", isPaused ? this::resync : this::runRound);
      check();
      assertThat(isPaused).isFalse();
      assertThat(hidesRows()).isFalse();
      assertThat(inspector.status().get(0).lag().rows()).isZero();
      runStep("final resync", this::resync);
      return steps;
    } catch (Exception | AssertionError e) {
      throw new AssertionError("%s, after %s".formatted(source, steps), e);
    }
  }

  private void takeStep(int step) throws Exception {
    boolean hasSnapshots = external.exists() && !external.listSnapshotIds().isEmpty();
    int choice = random.nextInt(step < 2 || !hasSnapshots ? 4 : 26);
    switch (choice) {
      case 0, 1, 2 -> runStep("round", this::runRound);
      case 3, 4 -> runInterrupted("round", this::runRound);
      case 5, 6, 7 -> runStep(staged == null ? "stage" : "commit staged", this::stageOrCommit);
      case 8 -> runStep("our compaction", this::compact);
      case 9 -> runInterrupted("our compaction", this::compact);
      case 10 -> runStep("our expiry", this::expire);
      case 11 -> runInterrupted("our cleanup", this::clean);
      case 12 -> runStep("resync", this::resync);
      case 13 -> runInterrupted("resync", this::resync);
      case 14, 15 -> runStep("compaction", external::compact);
      case 16, 17 -> runStep("expiry", () -> external.expire(1 + random.nextInt(2)));
      case 18 -> runStep("orphan removal", external::removeOrphanFiles);
      case 19 -> runStep("tag", () -> external.createTag("t" + step));
      case 20 -> runStep("branch", () -> external.createBranch("b" + step));
      case 21 -> runStep("update", this::update);
      case 22, 23 -> runDestructive("rollback", () -> external.rollBackAtRandom(random));
      case 24 -> runDestructive(backup == null ? "backup" : "restore", this::backUpOrRestore);
      default -> {
        switch (random.nextInt(3)) {
          case 0 -> runDestructive("replace", () -> external.replace(SourceModel.VALUE, FOREIGN));
          case 1 -> runDestructive("recreate", external::recreate);
          default ->
              runDestructive("swap", () -> external.swapForOtherTable(SourceModel.VALUE, FOREIGN));
        }
      }
    }
  }

  private void runStep(String name, Action action) throws Exception {
    steps.add(name);
    try {
      action.run();
    } catch (TieringException e) {
      if (!isPaused || !e.getMessage().contains("resync --tables") || name.contains("resync")) {
        throw e;
      }
      steps.add("(paused)");
    }
  }

  private void runDestructive(String name, Action action) throws Exception {
    mayPause = true;
    runStep(name, action);
  }

  /**
   * A cancel fails one file call and lets the job clean up. A crash fails every call from one on.
   */
  private void runInterrupted(String name, Action action) throws Exception {
    boolean crashes = random.nextBoolean();
    int failingCall = random.nextInt(random.nextBoolean() ? 150 : 600);
    AtomicInteger callCount = new AtomicInteger();
    steps.add("%s with a %s at call %d".formatted(name, crashes ? "crash" : "cancel", failingCall));
    try (FileCalls calls =
        FileCalls.intercept(
            rounds.directory(),
            (file, writes) -> {
              int call = callCount.getAndIncrement();
              if (call == failingCall || (crashes && call > failingCall)) {
                throw new InterruptedIOException("Injected at " + file);
              }
            })) {
      action.run();
    } catch (Exception | AssertionError e) {
      if (callCount.get() <= failingCall && !(isPaused && e instanceof TieringException)) {
        throw e;
      }
    }
    // Libraries turn the injected exception into an interrupt.
    Thread.interrupted();
    unreportedOffsets.add(source.getEndOffset());
    rounds.restart(Map.of());
  }

  private void runRound() {
    source.write();
    rounds.catchUp();
  }

  private void stageOrCommit() {
    if (staged == null) {
      source.write();
      Plan plan = rounds.plan();
      staged = new StagedRound(plan, rounds.write(plan, rowCount -> {}));
      return;
    }
    StagedRound round = staged;
    staged = null;
    try {
      rounds.commit(round.plan, round.written);
    } catch (TieringException e) {
      assertThat(e.isPermanent()).as(e.getMessage()).isFalse();
      steps.add("(refused)");
    }
  }

  private void resync() {
    rounds.resync(ResyncMode.REBUILD_CONFIRMED);
    TestTable.assertSameRows(rounds.read(source.columns), source.getRowsAt(source.getEndOffset()));
    assertThat(inspector.status().get(0).state()).isEqualTo(State.OK);
    mayPause = false;
  }

  private void update() throws Exception {
    if (source.isKeyed()) {
      List<String> oldValues =
          external.update(
              SourceModel.VALUE, 2, value -> value.equals(FOREIGN) ? value : UPDATED + value);
      if (staged != null) {
        oldValues.forEach(value -> racedValues.add(value.replace(UPDATED, "")));
      }
    }
  }

  private void backUpOrRestore() throws IOException {
    if (backup == null) {
      backup = TestLake.scratch("backup");
      for (Path file : Directories.files(rounds.directory())) {
        Path copy = backup.resolve(rounds.directory().relativize(file));
        Files.createDirectories(copy.getParent());
        try {
          Files.copy(file, copy);
        } catch (NoSuchFileException e) {
          steps.add("(cleaned up meanwhile)");
        }
      }
    } else {
      Files.move(rounds.directory(), TestLake.scratch("dropped").resolve("table"));
      Files.move(backup, rounds.directory());
      backup = null;
    }
  }

  private void compact() throws Exception {
    maintain(
        table -> table.upkeep().orElseThrow().compact(Effort.SETTLE, TestLake.scratch("temp")));
  }

  /** As another job of ours does, which spares only its own last commit. */
  private void expire() throws Exception {
    maintain(table -> table.upkeep().orElseThrow().expire(Marks.head(table), Instant.now()));
  }

  private void clean() throws Exception {
    maintain(
        table -> {
          TableUpkeep upkeep = table.upkeep().orElseThrow();
          Map<String, FileStamp> files = new HashMap<>(upkeep.stampedFiles());
          files.values().removeIf(FileStamp.spentIn(table.history()).negate());
          for (String location : upkeep.unreferenced(files.keySet())) {
            upkeep.delete(location);
          }
        });
  }

  private void maintain(ThrowingConsumer<LakeTable, Exception> task) throws Exception {
    try (Targets targets = new Targets(new JobOptions(rounds.getCommandOptions()))) {
      task.accept(targets.find(rounds.source().database(), rounds.source().name()).orElseThrow());
    }
  }

  /** Changes nothing, so that evidence can be lost before the job looks at the table again. */
  private void check() throws Exception {
    if (external.exists()) {
      assertThat(external.listMissingFiles()).as("referenced files that are missing").isEmpty();
    }
    TableStatus status = inspector.status().get(0);
    isPaused = status.state() == State.PAUSED;
    if (isPaused) {
      assertThat(mayPause).as("a reason to pause: %s", status.error()).isTrue();
      assertThat(status.error()).contains("resync --tables " + rounds.source());
      return;
    }
    assertThat(status.state()).as(status.error()).isEqualTo(State.OK);
    if (source.hasDeletionVectors() && hidesRows()) {
      return;
    }
    List<List<Object>> rows = external.exists() ? rounds.read(source.columns) : List.of();
    if (source.isKeyed()) {
      assertThat(rows).extracting(row -> row.get(0)).as("keys").doesNotHaveDuplicates();
    }
    long offset = source.getEndOffset() - status.lag().rows();
    if (unreportedOffsets.stream()
        .noneMatch(
            unreported -> unreported > offset && findDifferences(rows, unreported).isEmpty())) {
      assertThat(findDifferences(rows, offset)).as("surplus (+) and missing (-) rows").isEmpty();
    }
  }

  /**
   * Paimon shows such rows after a second snapshot, which the next round makes if a crash came
   * first.
   */
  private boolean hidesRows() throws Exception {
    AtomicBoolean hides = new AtomicBoolean();
    if (external.exists() && !external.listSnapshotIds().isEmpty()) {
      maintain(table -> hides.set(!table.showsAllRows(table.history().iterator().next())));
    }
    return hides.get();
  }

  private Map<List<Object>, Integer> findDifferences(List<List<Object>> rows, long offset) {
    Map<List<Object>, Integer> surplus = new HashMap<>();
    Set<Object> racedKeys = new HashSet<>();
    for (List<Object> row : rows) {
      String value = ((String) row.get(1)).replace(UPDATED, "");
      if (!value.equals(row.get(1)) && racedValues.contains(value)) {
        racedKeys.add(row.get(0));
      } else if (!value.equals(FOREIGN)) {
        surplus.merge(List.of(row.get(0), value), 1, Integer::sum);
      }
    }
    source.getRowsAt(offset).stream()
        .filter(row -> !racedKeys.contains(row.get(0)))
        .forEach(row -> surplus.merge(row, -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    return surplus;
  }

  @Override
  public void close() {
    inspector.close();
    source.close();
  }
}
