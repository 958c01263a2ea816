package io.flusstiering.engine.targets;

import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.engine.columns.KeyPrecision;
import io.flusstiering.engine.columns.SchemaChanges;
import io.flusstiering.engine.targets.Targets.Prepared;
import io.flusstiering.engine.targets.Targets.Source;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.merge.MergeProperties;
import io.flusstiering.merge.MergedTable;
import io.flusstiering.merge.Rules;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.MergeOptions;
import io.flusstiering.options.Options;
import io.flusstiering.options.SaveMode;
import io.flusstiering.round.Target;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.fluss.types.RowType;

/** Makes a mirror's or a sink's target ready for a source. What is refused changes nothing. */
record TargetSetup(
    JobOptions options, Targets targets, String database, String name, Source source) {

  /** Empty if the save mode leaves the table alone. */
  Optional<Prepared> prepare() throws IOException {
    Optional<LakeTable> existing = targets.find(database, name);
    if (existing.isEmpty()) {
      Target target =
          new Target(database, name, "", null, 0, targets.draft(database, name, define()));
      LakeTable draft = targets.open(target);
      KeyPrecision.checkTypes(source.columns(), draft);
      Overwrite.resolve(options, source.statement(), draft);
      return Optional.of(new Prepared(target, draft));
    }
    SaveMode mode = options.get(Options.SAVE_MODE);
    if (mode == SaveMode.IGNORE) {
      return Optional.empty();
    }
    if (mode == SaveMode.ERROR_IF_EXISTS) {
      throw TieringException.permanent(
          "The target %s exists, and 'save-mode' is error-if-exists. Drop it or choose another mode."
              .formatted(Targets.address(database, name)));
    }
    return Optional.of(adapt(existing.get()));
  }

  private TableDefinition define() {
    List<String> key = key();
    RowType columns = source.columns();
    MergeProperties given = new MergeProperties(options.tableOptions());
    MergeProperties properties = given.with(mergeProperties(given, key, columns, columns));
    checkOrderIsKnown(key, properties);
    // In Paimon a row cannot move from one partition to another.
    List<String> partitionBy =
        source.partitionBy().stream().filter(c -> key.isEmpty() || key.contains(c)).toList();
    return new TableDefinition(
        columns,
        key,
        options.findList(Options.PARTITION_BY).orElse(partitionBy),
        source.bucketing(),
        properties.table());
  }

  private Prepared adapt(LakeTable lake) throws IOException {
    if (Targets.isManagedByFluss(lake)) {
      throw TieringException.permanent(
          ("The target %s is managed by Fluss, and another writer would double its rows. Choose"
                  + " another warehouse, 'target.database' or 'target.table'.")
              .formatted(Targets.address(database, name)));
    }
    List<String> key = key();
    if (!(key.isEmpty() && options.isSink())) {
      ColumnMapping.checkSameKey(key, source.columns(), lake);
    }
    Target target = Lineage.createTarget(database, name, lake);
    Overwrite.resolve(options, source.statement(), lake);
    SchemaChanges changes =
        SchemaChanges.plan(source.columns(), lake, options.getSchemaEvolution());
    RowType allColumns = changes.applyTo(lake.columns());
    MergeProperties stored = new MergeProperties(lake.options());
    Map<String, String> properties =
        mergeProperties(stored, lake.primaryKey(), lake.columns(), allColumns);
    checkOrderIsKnown(lake.primaryKey(), stored.with(properties));
    if (changes.isEmpty() && properties.isEmpty()) {
      return new Prepared(target, lake);
    }
    boolean merged = stored.with(properties).isMerged();
    ColumnMapping.of(
        source.columns(),
        MergedTable.withNullableKey(allColumns, merged ? lake.primaryKey() : List.of()));
    if (MergeProperties.areGiven(options)) {
      MergedTable.checkHasNoOwnRules(lake);
    }
    changes.commitTo(lake);
    if (!properties.isEmpty()) {
      lake.merging().orElseThrow(MergedTable::notSupported).setOptions(properties);
    }
    return new Prepared(target, targets.open(target));
  }

  /**
   * The properties that the table still needs.
   *
   * @param columns its columns now
   * @param allColumns its columns once it has all of the source's
   */
  private Map<String, String> mergeProperties(
      MergeProperties stored, List<String> key, RowType columns, RowType allColumns) {
    boolean asked = stored.isMerged() || MergeProperties.areGiven(options);
    if (key.isEmpty() && asked) {
      throw TieringException.permanent(
          "Merge options need a keyed target, but %s has no key. Give a new table a 'primary-key'."
              .formatted(Targets.address(database, name)));
    }
    if (key.isEmpty()
        || !(asked
            || !source.keysByBucket()
            || ColumnMapping.lacksSome(source.columns(), columns))) {
      return Map.of();
    }
    Map<String, String> missing = stored.missingFor(options, columns.getFieldNames());
    Rules.check(stored.with(missing), allColumns, key);
    return missing;
  }

  private void checkOrderIsKnown(List<String> key, MergeProperties properties) {
    if (!key.isEmpty() && !properties.hasOrderingColumn() && !source.ordersRecordsOf().test(key)) {
      throw TieringException.permanent(
          ("The records of one key %s can lie in several buckets or partitions, among which Fluss"
                  + " has no order. Set 'ordering-column', or use a source whose 'bucket.key' and"
                  + " partition columns are within the key.")
              .formatted(key));
    }
  }

  private List<String> key() {
    List<String> key =
        options.findList(MergeOptions.PRIMARY_KEY).orElse(source.key()).stream()
            .map(column -> Rules.columnNamed(MergeOptions.PRIMARY_KEY, column, source.columns()))
            .distinct()
            .toList();
    if (!source.key().isEmpty()
        && !(key.containsAll(source.key()) && source.key().containsAll(key))) {
      throw TieringException.permanent(
          "Option 'primary-key' is %s, but the source's key is %s. Leave the option out."
              .formatted(key, source.key()));
    }
    return key;
  }
}
