package io.flusstiering.engine.tiering;

import io.flusstiering.completion.Backlog;
import io.flusstiering.completion.Progress;
import io.flusstiering.completion.RoundProgress;
import io.flusstiering.engine.commit.Delivery;
import io.flusstiering.engine.commit.Published;
import io.flusstiering.engine.commit.Publisher;
import io.flusstiering.engine.failure.Failures;
import io.flusstiering.engine.targets.Overwrite;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.LogOffsets;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.Round;
import io.flusstiering.round.Run;
import io.flusstiering.round.SinkStatement;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Written;
import io.flusstiering.upkeep.Upkeep;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.fluss.metadata.TableInfo;

/** Commits rounds, and has the role tell whoever must know. */
public final class Committer implements AutoCloseable {
  private final JobOptions options;
  private final FlussCatalog catalog;
  private final LogOffsets logs;
  private final Role role;
  private final Targets targets;
  private final Publisher publisher;
  private final Upkeep upkeep;
  private final Failures failures;

  public Committer(
      JobOptions options, Run run, FlussClient fluss, Role role, Targets targets, Upkeep upkeep) {
    this.options = options;
    catalog = new FlussCatalog(fluss);
    logs = new LogOffsets(fluss);
    this.role = role;
    this.targets = targets;
    publisher = new Publisher(options, run, targets, Publisher.OnFailure.DISCARD);
    this.upkeep = upkeep;
    failures = new Failures(options);
  }

  public Receipt commit(Round round, List<Written> written, Runnable alive) throws IOException {
    TableInfo source;
    Delivery delivery;
    try {
      source = catalog.info(round.table());
      delivery = describe(round, written, source, alive);
    } catch (IOException | RuntimeException e) {
      discard(written);
      throw e;
    }
    Published published = publisher.publish(delivery);
    String warning = published.warning();
    Long snapshotId = published.snapshotId();
    try {
      if (snapshotId != null) {
        Target target = round.target();
        LakeTable now = targets.find(target.database(), target.name()).orElseThrow();
        role.committed(round, written, now, snapshotId);
        // Only now has Fluss let go of older snapshots. Reads may still be on the one before.
        upkeep.committed(
            target,
            delivery.user(),
            snapshotId,
            role.switches(source),
            Stream.ofNullable(round.flussSnapshot()).toList());
      }
    } catch (IOException | RuntimeException e) {
      warning = "The commit is in, but what follows it failed: " + failures.describe(e);
    }
    if (options.isExport() && !published.markFailure().isEmpty()) {
      throw TieringException.permanent(
          "The rows are committed as snapshot %d. %s Mend that, and run the export again."
              .formatted(snapshotId, published.markFailure()));
    }
    return Receipt.of(round, written, snapshotId, warning)
        .with(
            published.bytes(), published.watermark(), published.marked(), published.markFailure());
  }

  public void discard(List<Written> written) {
    if (!written.isEmpty()) {
      publisher.discard(written.get(0).split().target(), results(written));
    }
  }

  @Override
  public void close() {
    publisher.close();
  }

  private Delivery describe(Round round, List<Written> written, TableInfo source, Runnable alive)
      throws IOException {
    Backlog backlog = new Backlog(catalog, logs, source, round);
    Progress progress =
        new RoundProgress(
            round, written, () -> role.recordOffsets(round), backlog, options.isExport(), alive);
    Overwrite overwrite =
        switch (role.getEffect()) {
          case APPEND -> Overwrite.NONE;
          case OVERWRITE, REBUILD -> Overwrite.TABLE;
          case OVERWRITE_PARTITIONS ->
              Overwrite.resolve(options, SinkStatement.NONE, targets.open(round.target()));
        };
    return new Delivery(
        round.id(),
        round.target(),
        role.getUser(source),
        round.properties(),
        results(written),
        overwrite,
        progress,
        progress.asOfMillis(),
        role.getEffect() == Role.Effect.REBUILD
            ? Delivery.Isolation.SUPERSEDING
            : Delivery.Isolation.SEQUENTIAL,
        () -> guard(round, source, results(written)));
  }

  private void guard(Round round, TableInfo source, List<byte[]> results) {
    try {
      // Fluss gives a lake table that is still empty to the next table of the same name.
      if (round.target().head() == null) {
        catalog.info(round.table());
      }
      role.checkTarget(source, round.target(), results);
    } catch (IOException | RuntimeException e) {
      throw new CommitRefusedException(failures.describe(e), e);
    }
  }

  private static List<byte[]> results(List<Written> written) {
    return written.stream()
        .sorted(Comparator.comparingInt(split -> split.split().index()))
        .map(Written::files)
        .toList();
  }
}
