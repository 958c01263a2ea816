package io.flusstiering.engine.resync;

import io.flusstiering.engine.targets.Targets;
import io.flusstiering.engine.tiering.Committer;
import io.flusstiering.engine.tiering.Planner;
import io.flusstiering.engine.tiering.Role;
import io.flusstiering.engine.tiering.SplitWriter;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.KvSnapshots;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Round;
import io.flusstiering.round.Run;
import io.flusstiering.round.Slice;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Written;
import io.flusstiering.upkeep.Upkeep;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;

/** Plans, writes and commits one round on the threads of this process. */
record LocalRound(JobOptions options, Run run, FlussClient fluss, Targets targets) {
  private static final int THREAD_COUNT = Runtime.getRuntime().availableProcessors();

  /** Empty if the table needs no round. */
  Optional<Receipt> execute(SourceTable table, Role role) throws IOException {
    KvSnapshots snapshots = new KvSnapshots(fluss);
    // The job does the table maintenance.
    Upkeep upkeep = targets.newUpkeep();
    upkeep.close();
    try (Committer committer = new Committer(options, run, fluss, role, targets, upkeep)) {
      Plan plan = new Planner(options, fluss, role, targets, snapshots).plan(table, THREAD_COUNT);
      Round round = plan.round();
      return round == null
          ? Optional.empty()
          : Optional.of(
              committer.commit(round, write(round, plan.slices(), role, committer), () -> {}));
    } finally {
      snapshots.releaseAll();
    }
  }

  private List<Written> write(Round round, List<Slice> slices, Role role, Committer committer)
      throws IOException {
    SplitWriter writer = new SplitWriter(options, fluss, role, targets, targets.tempDirectory());
    long memory =
        options
                .find(Options.READER_MEMORY)
                .map(MemorySize::getBytes)
                .orElse(Runtime.getRuntime().maxMemory() / 3)
            / THREAD_COUNT;
    List<Written> written = new CopyOnWriteArrayList<>();
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    LongConsumer cancellation =
        rowCount -> {
          if (failure.get() != null) {
            throw new CancellationException();
          }
        };
    ExecutorService threads = Executors.newFixedThreadPool(THREAD_COUNT);
    try {
      IntStream.range(0, slices.size())
          .mapToObj(
              index ->
                  CompletableFuture.runAsync(
                      () -> {
                        try {
                          cancellation.accept(0);
                          written.add(
                              writer.write(
                                  round.split(index, slices.get(index)),
                                  cancellation,
                                  () -> memory));
                        } catch (IOException | RuntimeException | Error e) {
                          failure.compareAndSet(null, e);
                        }
                      },
                      threads))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      threads.shutdown();
    }
    if (failure.get() != null) {
      committer.discard(written);
      throw new IOException("The files could not be written", failure.get());
    }
    return written;
  }
}
