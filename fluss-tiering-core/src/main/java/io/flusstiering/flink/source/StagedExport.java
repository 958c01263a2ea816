package io.flusstiering.flink.source;

import io.flusstiering.flink.FinalCommit;
import io.flusstiering.flink.Job;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Round;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Written;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rounds of one run that are written and wait for the job's end. */
final class StagedExport {
  private static final Logger LOG = LoggerFactory.getLogger(StagedExport.class);

  private record Entry(Round round, List<Written> written) {}

  private final Job job;
  private final Engine engine;
  private final Runnable commit = this::commit;
  private final Queue<Entry> entries = new ConcurrentLinkedQueue<>();
  private volatile boolean complete;

  StagedExport(Job job, Engine engine) {
    this.job = job;
    this.engine = engine;
    FinalCommit.await(job, commit);
  }

  void add(Round round, List<Written> written) {
    entries.add(new Entry(round, written));
  }

  /** Every table has its round here. */
  void complete() {
    complete = true;
  }

  List<Receipt> receipts() {
    return entries.stream().map(e -> Receipt.of(e.round(), e.written(), null, "")).toList();
  }

  void discardUncommitted() {
    try {
      for (Entry entry = entries.poll(); entry != null; entry = entries.poll()) {
        engine.discard(entry.written());
      }
    } finally {
      FinalCommit.forget(job, commit);
    }
  }

  private void commit() {
    // To Flink, a job that is stopped with a savepoint has finished too.
    if (!complete) {
      throw TieringException.permanent("The export was stopped early, and has committed nothing.");
    }
    List<String> committed = new ArrayList<>();
    for (Entry entry = entries.poll(); entry != null; entry = entries.poll()) {
      try {
        Receipt receipt = engine.commit(entry.round(), entry.written());
        committed.add(receipt.target());
        LOG.info(
            "Committed {} rows of {} as snapshot {} of {}. {}",
            receipt.rows(),
            receipt.table(),
            receipt.snapshotId(),
            receipt.target(),
            receipt.warning());
      } catch (TieringException e) {
        String others = committed.isEmpty() ? "" : " Committed before it: " + committed + ".";
        throw TieringException.permanent(
            "Table %s: %s%s".formatted(entry.round().table(), e.getMessage(), others));
      }
    }
  }
}
