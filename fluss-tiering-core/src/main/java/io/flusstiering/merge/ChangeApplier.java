package io.flusstiering.merge;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Applies a writer's changes to the rows of their keys. It adds retractions to the rules of {@link
 * Merger}: a retraction removes a row or some of its columns, and an after image that follows first
 * restores them, so that the pair equals the after image alone.
 */
final class ChangeApplier {
  private final Rules rules;
  private final Merger merger;
  private final RetractedRows retracted;
  private final Row previous = new Row();
  private final Row result = new Row();

  ChangeApplier(Rules rules, RetractedRows retracted) {
    this.rules = rules;
    this.retracted = retracted;
    merger = new Merger(rules);
  }

  /**
   * Returns the row or tombstone of the key after {@code change}. It is valid until the next call.
   *
   * @param current the row or tombstone before, or null
   */
  Row apply(@Nullable Row current, Row change, Staged source) throws IOException {
    RetractionMode mode = source.retractions();
    if (rules.isMarkedDeleted(change)) {
      retracted.remove(change);
      change.setKind(Row.DELETE);
      return merge(current, change);
    }
    if (change.kind() == Row.BEFORE || change.kind() == Row.DELETE) {
      return retract(current, change, source);
    }
    boolean isUpdate =
        retracted.take(change, previous) && (change.kind() == Row.AFTER || mode.splitsUpdates());
    return merge(isUpdate ? restore(current, change, mode) : current, change);
  }

  private Row retract(@Nullable Row current, Row change, Staged source) throws IOException {
    RetractionMode mode = source.retractions();
    boolean mayBeUpdate = change.kind() == Row.BEFORE || mode.splitsUpdates();
    change.setKind(Row.DELETE);
    Row merged = merge(current, change);
    if (!mayBeUpdate) {
      retracted.remove(change);
    }
    if (current == null || current.kind() == Row.DELETE || merged.kind() != Row.DELETE) {
      return merged;
    }
    if (mayBeUpdate
        && (rules.needStoredRows()
            || (!mode.isColumnScoped() && hasOtherValues(current, change)))) {
      retracted.put(current);
    }
    return mode.isColumnScoped() && hasOtherValues(current, change)
        ? clearWrittenColumns(current, change)
        : merged;
  }

  private Row merge(@Nullable Row current, Row change) {
    return current == null ? merger.first(change) : merger.merge(current, change);
  }

  /** Whether {@code row} has a value in a column that {@code change} does not write. */
  private boolean hasOtherValues(Row row, Row change) {
    for (int i = 0; i < rules.columnCount(); i++) {
      if (change.isGap(i) && rules.isSet(row, i)) {
        return true;
      }
    }
    return false;
  }

  /** A NOT NULL column, such as a key column, keeps its value. */
  private Row clearWrittenColumns(Row row, Row change) {
    result.start(row.kind());
    for (int i = 0; i < rules.columnCount(); i++) {
      if (change.isGap(i) || rules.isKey(i) || !rules.columns.getTypeAt(i).isNullable()) {
        result.putCell(row, i);
      } else if (i == rules.ordering) {
        result.putCell(rules.defaults, i);
      } else {
        result.putGap();
      }
    }
    return result;
  }

  /**
   * Undoes the retraction of {@link #previous}, but keeps what other writers have written since.
   */
  private Row restore(@Nullable Row current, Row change, RetractionMode mode) {
    Row live = current != null && current.kind() != Row.DELETE ? current : null;
    result.start(Row.AFTER);
    for (int i = 0; i < rules.columnCount(); i++) {
      boolean wasRetracted = !mode.isColumnScoped() || !change.isGap(i);
      if (live != null && (!wasRetracted || rules.isSet(live, i))) {
        result.putCell(live, i);
      } else if (wasRetracted || !rules.isSet(previous, i)) {
        result.putCell(previous, i);
      } else {
        result.putCell(rules.defaults, i);
      }
    }
    return result;
  }
}
