package io.flusstiering.engine.resync;

import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.engine.failure.Failures;
import io.flusstiering.engine.inspection.Inspection;
import io.flusstiering.engine.targets.Lineage;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.engine.tiering.DroppedPartitions;
import io.flusstiering.engine.tiering.MirrorRole;
import io.flusstiering.engine.tiering.Role;
import io.flusstiering.engine.tiering.ServiceRole;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.merge.MergedTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.ResyncMode;
import io.flusstiering.round.Run;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.fluss.metadata.TableInfo;

/**
 * Rebuilds one lake table from Fluss, or accepts a gap in it. A job may be tiering the table
 * meanwhile.
 */
public final class Resync {
  private final JobOptions options;
  private final FlussClient fluss;
  private final Targets targets;
  private final SourceTable table;
  private final Consumer<String> output;
  private final TableInfo info;
  private final Inspection inspection;
  private final boolean isService;
  private final Role role;
  private final LocalRound round;

  public Resync(
      JobOptions options,
      Run run,
      FlussClient fluss,
      Targets targets,
      SourceTable table,
      Consumer<String> output)
      throws IOException {
    this.options = options;
    this.fluss = fluss;
    this.targets = targets;
    this.table = table;
    this.output = output;
    FlussCatalog catalog = new FlussCatalog(fluss);
    info = catalog.info(table);
    inspection = new Inspection(options, fluss, targets, targets.tempDirectory());
    isService = inspection.isTieredByService(info);
    if (isService && !options.listMirrorOptions().isEmpty()) {
      throw TieringException.permanent(
          "This lake table is the service's, which takes none of the options %s. Leave them out."
              .formatted(options.listMirrorOptions()));
    }
    role = isService ? new ServiceRole(fluss, targets) : new MirrorRole(options, catalog, targets);
    round = new LocalRound(options, run, fluss, targets);
  }

  public void execute(ResyncMode mode) throws IOException {
    if (mode == ResyncMode.ACCEPT_GAP) {
      acceptGap();
    } else {
      rebuild(mode);
    }
  }

  private void rebuild(ResyncMode mode) throws IOException {
    String database =
        isService ? info.getLakeTablePath().getDatabaseName() : MirrorRole.database(options, table);
    String name =
        isService ? info.getLakeTablePath().getTableName() : MirrorRole.name(options, table);
    LakeTable existing =
        isService
            ? new ServiceRole(fluss, targets).load(info)
            : targets.find(database, name).orElse(null);
    Target described = existing == null ? null : Lineage.createTarget(database, name, existing);
    String title = options.redact(Targets.address(database, name).toString());
    if (existing == null || described == null || described.head() == null) {
      output.accept(
          "Fills the lake table %s, which has no rows, with those that Fluss holds."
              .formatted(title));
    } else {
      output.accept(
          "Replaces all rows of the lake table %s, now at snapshot %d, with those that Fluss holds."
              .formatted(title, described.head()));
      if (mode != ResyncMode.REBUILD_CONFIRMED) {
        checkNoRowIsLost(existing, mode);
      }
    }
    if (mode == ResyncMode.DRY_RUN) {
      return;
    }
    Role.Standing standing = role.findUnverifiedStanding(info);
    if (!standing.target().tableId().equals(described == null ? "" : described.tableId())) {
      throw TieringException.passing(
          "The lake table was created or dropped just now. Run the command again.");
    }
    // The fence starts at the snapshot that was described, so it covers every row that was not.
    Role.Standing start =
        new Role.Standing(
            standing.lake(),
            described == null ? standing.target() : described,
            null,
            Map.of(),
            standing.flussSnapshot(),
            true,
            standing.properties());
    commit(new ResyncRole(role, start, Role.Effect.REBUILD));
    new DroppedPartitions(info, standing.lake()).clear();
    catchUp();
  }

  private void checkNoRowIsLost(LakeTable lake, ResyncMode mode) {
    Optional<String> loss = findLoss(lake);
    output.accept(loss.orElse("Fluss holds every row that the lake table has."));
    if (loss.isPresent() && mode == ResyncMode.REBUILD) {
      throw TieringException.permanent(
          "Nothing was changed. Add --confirm to replace those rows too, or --accept-gap to keep the lake table's rows and go on.");
    }
  }

  private Optional<String> findLoss(LakeTable lake) {
    try {
      if (lake instanceof MergedTable
          || ColumnMapping.lacksSome(
              ColumnMapping.selected(info.getRowType(), options), lake.columns())) {
        return Optional.of(
            "The lake table is merged or has columns of its own, so it may hold values that Fluss does not.");
      }
      long rowCount = inspection.countRowsNotInFluss(info, lake);
      return rowCount == 0
          ? Optional.empty()
          : Optional.of(
              String.format(
                  Locale.ROOT,
                  "%,d rows of the lake table are not in Fluss: they have expired, changed or been deleted there, are duplicates, or come from another writer.",
                  rowCount));
    } catch (IOException | RuntimeException e) {
      return Optional.of(
          "The lake table may hold rows that Fluss does not. The comparison failed: "
              + new Failures(options).describe(e));
    }
  }

  private void acceptGap() throws IOException {
    Role.Standing standing;
    try {
      standing = role.standing(info).orElseThrow();
    } catch (TieringException e) {
      if (!e.isPermanent()) {
        throw e;
      }
      Role.Standing recorded = role.findUnverifiedStanding(info);
      standing = recorded.withProgress(recorded.offsets(), recorded.recorded(), true);
      output.accept(
          "Keeps the lake table as it is, and goes on from the last recorded offsets. Rows that a rollback has removed stay missing.");
    }
    if (standing.lake() instanceof MergedTable merged) {
      merged
          .discardUnreadableNotes()
          .forEach(
              file ->
                  output.accept(
                      "The deletes and gaps in the unreadable file %s hold no more."
                          .formatted(file)));
    }
    Role.Standing start = new Gaps(fluss, info, output).skip(standing, role.getUser(info));
    if (start.needsCommit()) {
      commit(new ResyncRole(role, start, Role.Effect.APPEND));
    } else {
      output.accept("The offsets have no gap.");
    }
    catchUp();
    new DroppedPartitions(info, start.lake()).acknowledge();
  }

  private void commit(ResyncRole resync) throws IOException {
    Receipt receipt = round.execute(table, resync).orElseThrow();
    output.accept(
        String.format(
                Locale.ROOT,
                "Committed %,d records as snapshot %d. %s",
                receipt.rows(),
                receipt.snapshotId(),
                receipt.warning())
            .strip());
  }

  /**
   * Reports the commit to Fluss if that has failed. It also tiers again what the job had committed
   * during a rebuild, since a job that sees no new records does not look at the lake.
   */
  private void catchUp() throws IOException {
    try {
      round.execute(table, role);
    } catch (CommitRefusedException e) {
      output.accept("The running job tiers the rest.");
    }
  }
}
