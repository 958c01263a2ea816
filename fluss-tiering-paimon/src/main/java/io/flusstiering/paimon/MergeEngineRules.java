package io.flusstiering.paimon;

import java.util.Optional;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.CoreOptions.ChangelogProducer;
import org.apache.paimon.CoreOptions.MergeEngine;
import org.apache.paimon.table.FileStoreTable;

/** What a keyed table's options say about the changes that it takes. */
record MergeEngineRules(FileStoreTable table) {
  /** The built-in aggregate functions that throw on a retraction. */
  private static final Set<String> IRREVERSIBLE_FUNCTIONS =
      Set.of(
          "max",
          "min",
          "listagg",
          "bool_and",
          "bool_or",
          "first_value",
          "first_non_null_value",
          "first_not_null_value",
          "hll_sketch",
          "theta_sketch",
          "rbm32",
          "rbm64",
          "merge_map_with_keytime",
          "nested_partial_update");

  /**
   * In partial-update, a compaction whose first record is a retraction adds that value instead of
   * retracting it.
   */
  private static final Set<String> ACCUMULATING_FUNCTIONS =
      Set.of("sum", "product", "collect", "listagg", "merge_map", "nested_update");

  boolean hasOwnRules() {
    CoreOptions options = table.coreOptions();
    return options.mergeEngine() != MergeEngine.DEDUPLICATE
        || !options.sequenceField().isEmpty()
        || options.rowkindField().isPresent()
        || options.ignoreDelete()
        || options.recordLevelExpireTime() != null;
  }

  /**
   * Aggregates must subtract the old value. Where a delete differs from a before image, Flink's
   * upsert materializer must not turn one into the other, and it is absent from a plan with before
   * images.
   */
  boolean requiresBeforeImages() {
    CoreOptions options = table.coreOptions();
    if (options.ignoreDelete()) {
      return false;
    }
    return options.mergeEngine() == MergeEngine.AGGREGATE
        || (options.mergeEngine() == MergeEngine.PARTIAL_UPDATE
            && (options.definedAggFunc()
                || removesRecordOnDelete()
                || options
                    .toConfiguration()
                    .contains(CoreOptions.PARTIAL_UPDATE_REMOVE_RECORD_ON_SEQUENCE_GROUP)))
        || (options.changelogProducer() == ChangelogProducer.INPUT
            && hasOwnRules()
            && findRetractionError().isEmpty());
  }

  /** Paimon would store such a retraction, and then fail each read and compaction of its key. */
  Optional<String> findRetractionError() {
    CoreOptions options = table.coreOptions();
    MergeEngine engine = options.mergeEngine();
    if (options.ignoreDelete() || engine == MergeEngine.DEDUPLICATE) {
      return Optional.empty();
    }
    if (engine == MergeEngine.FIRST_ROW) {
      return Optional.of(
          "Paimon's merge engine first-row takes no retractions. Set the table's option 'ignore-delete', or write inserts only.");
    }
    if (engine == MergeEngine.PARTIAL_UPDATE
        && table.options().keySet().stream().noneMatch(key -> key.endsWith(".sequence-group"))) {
      return removesRecordOnDelete()
          ? Optional.empty()
          : Optional.of(
              "Paimon's merge engine partial-update takes no retractions by default. Set the table's option 'ignore-delete' or 'partial-update.remove-record-on-delete', or define sequence groups.");
    }
    for (String column : table.rowType().getFieldNames()) {
      String function =
          Optional.ofNullable(options.fieldAggFunc(column)).orElse(options.fieldsDefaultFunc());
      if (engine == MergeEngine.PARTIAL_UPDATE
          && function != null
          && ACCUMULATING_FUNCTIONS.contains(function)) {
        return Optional.of(
            "Paimon's merge engine partial-update loses retractions of aggregate function %s of column '%s'. Use the merge engine aggregation, or write inserts only."
                .formatted(function, column));
      }
      if (function != null
          && IRREVERSIBLE_FUNCTIONS.contains(function)
          && !options.fieldAggIgnoreRetract(column)
          && !table.primaryKeys().contains(column)
          && !options.sequenceField().contains(column)) {
        return Optional.of(
            "Paimon's aggregate function %s of column '%s' takes no retractions. Set the table's option 'fields.%s.ignore-retract', or write inserts only."
                .formatted(function, column, column));
      }
    }
    return Optional.empty();
  }

  private boolean removesRecordOnDelete() {
    return table
        .coreOptions()
        .toConfiguration()
        .get(CoreOptions.PARTIAL_UPDATE_REMOVE_RECORD_ON_DELETE);
  }
}
