package io.flusstiering.engine.inspection;

import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.engine.tiering.MirrorRole;
import io.flusstiering.engine.tiering.ServiceRole;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.LakeRegistry;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.fluss.fs.FsPath;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.metadata.TablePath;
import org.jspecify.annotations.Nullable;

/** Looks up how far a table has been tiered, by the service or by a mirror, and changes nothing. */
final class Ledger {
  /**
   * A table's place in the lake.
   *
   * @param lake null if the target does not exist
   * @param newest the last snapshot with the table's rows
   * @param snapshotId the snapshot that the offsets are of. For the service, Fluss names it.
   * @param offsets null if the lake has had nothing from the table
   */
  record Entry(
      boolean service,
      String target,
      @Nullable LakeTable lake,
      @Nullable LakeSnapshot newest,
      @Nullable Long snapshotId,
      @Nullable Map<Bucket, Long> offsets) {
    /** The properties of the snapshot that the offsets are of, if it is known. */
    Map<String, String> getRecordedProperties() {
      return newest != null && Objects.equals(snapshotId, newest.id())
          ? newest.properties()
          : Map.of();
    }
  }

  private final JobOptions options;
  private final LakeRegistry registry;
  private final Targets targets;

  Ledger(JobOptions options, FlussClient fluss, Targets targets) {
    this.options = options;
    registry = new LakeRegistry(fluss);
    this.targets = targets;
  }

  Entry lookUp(TableInfo info) throws IOException {
    SourceTable source = FlussCatalog.identify(info);
    if (isTieredByService(info)) {
      String database = info.getLakeTablePath().getDatabaseName();
      String name = info.getLakeTablePath().getTableName();
      // Fluss is asked first. It never runs ahead of the lake, so neither will its answer.
      Optional<LakeRegistry.Entry> known = registry.latest(source);
      LakeTable lake = targets.find(database, name).orElse(null);
      return new Entry(
          true,
          Targets.address(database, name).toString(),
          lake,
          newest(lake, ServiceRole.USER),
          known.map(LakeRegistry.Entry::snapshotId).orElse(null),
          known.map(LakeRegistry.Entry::offsets).orElse(null));
    }
    String database = MirrorRole.database(options, source);
    String name = MirrorRole.name(options, source);
    LakeTable lake = targets.find(database, name).orElse(null);
    LakeSnapshot newest = newest(lake, MirrorRole.user(info));
    return new Entry(
        false,
        Targets.address(database, name).toString(),
        lake,
        newest,
        newest == null ? null : newest.id(),
        newest == null ? null : Bucket.parse(newest.properties().getOrDefault(Marks.OFFSETS, "")));
  }

  /** The same as an entry's, but the service's are found without the lake, which may be down. */
  @Nullable Map<Bucket, Long> offsets(TableInfo info) throws IOException {
    return options.isService()
        ? registry.latest(FlussCatalog.identify(info)).map(LakeRegistry.Entry::offsets).orElse(null)
        : lookUp(info).offsets();
  }

  boolean isTieredByService(TableInfo info) throws IOException {
    TablePath path = info.getLakeTablePath();
    return options.isService()
        || (mayBeTheServices(info)
            && (isWarehouseOfFluss(info)
                || targets
                    .find(path.getDatabaseName(), path.getTableName())
                    .map(Targets::isManagedByFluss)
                    .orElse(true)));
  }

  /** A table that has replaced the one that Fluss created lacks its properties. */
  private boolean isWarehouseOfFluss(TableInfo info) {
    String ofFluss =
        info.getProperties().toMap().get("table.datalake." + options.format() + ".warehouse");
    String given = options.lakeOptions().get("warehouse");
    return ofFluss != null
        && given != null
        && new FsPath(ofFluss.replaceFirst("^file:", ""))
            .equals(new FsPath(given.replaceFirst("^file:", "")));
  }

  /** Option {@code tables} may pick among the service's tables as well as name a mirror's. */
  private boolean mayBeTheServices(TableInfo info) {
    var config = info.getTableConfig();
    return options.isService()
        || (config.isDataLakeEnabled()
            && config.getDataLakeFormat().map(Object::toString).orElse("").equals(options.format())
            && Stream.of(Options.PATH, Options.TARGET_DATABASE, Options.TARGET_TABLE)
                .allMatch(option -> options.find(option).isEmpty()));
  }

  private static @Nullable LakeSnapshot newest(@Nullable LakeTable lake, String user)
      throws IOException {
    return lake == null ? null : Marks.newest(lake, user).orElse(null);
  }
}
