package io.flusstiering.merge;

/**
 * The rules by which a change meets the row that its key has. A key's changes are applied one by
 * one in the order of their arrival, so it does not matter which of them share a commit.
 */
final class Merger {
  private final Rules rules;
  private final Row merged = new Row();
  private final Row whole = new Row();

  Merger(Rules rules) {
    this.rules = rules;
  }

  /** What a key without a row or a delete has after this change. */
  Row first(Row change) {
    byte kind = change.kind() == Row.DELETE ? Row.DELETE : Row.INSERT;
    int ordering = rules.ordering;
    if (kind == Row.DELETE || ordering == Rules.NONE || !change.isGap(ordering)) {
      change.setKind(kind);
      return change;
    }
    merged.start(kind);
    for (int i = 0; i < rules.columnCount(); i++) {
      merged.putCell(i == ordering ? rules.defaults : change, i);
    }
    return merged;
  }

  /** What the key has after this change. The result is valid until the next call. */
  Row merge(Row old, Row change) {
    boolean changeWins = wins(change, old);
    if (old.kind() == Row.DELETE || change.kind() == Row.DELETE) {
      return changeWins ? first(change) : old;
    }
    Row winner = changeWins ? change : old;
    Row loser = changeWins ? old : change;
    merged.start(old.kind());
    for (int i = 0; i < rules.columnCount(); i++) {
      boolean gap = winner.isGap(i) || (rules.hasMarkers && winner.sameCell(i, rules.markers, i));
      merged.putCell(change.isGap(i) ? old : gap ? loser : winner, i);
    }
    return merged;
  }

  /** Whether a delete keeps older records out. */
  boolean holds(Row delete) {
    return isOrdered(delete) && !rules.retention.isZero();
  }

  /** The row as the lake is to hold it, with defaults in its gaps. */
  Row withoutGaps(Row row) {
    int first = 0;
    while (first < rules.columnCount() && !row.isGap(first)) {
      first++;
    }
    if (first == rules.columnCount()) {
      return row;
    }
    whole.start(row.kind());
    for (int i = 0; i < rules.columnCount(); i++) {
      whole.putCell(row.isGap(i) ? rules.defaults : row, i);
    }
    return whole;
  }

  private boolean wins(Row change, Row old) {
    int ordering = rules.ordering;
    if (ordering == Rules.NONE
        || change.isGap(ordering)
        || !old.hasValue(ordering)
        || (change.kind() == Row.DELETE && !isOrdered(change))
        || (old.kind() == Row.DELETE && !holds(old))) {
      return true;
    }
    return change.hasValue(ordering) && change.compare(ordering, old, ordering) >= 0;
  }

  /** A source that knows only the key of a deleted row sends null or zero in its other columns. */
  private boolean isOrdered(Row delete) {
    return rules.ordering != Rules.NONE
        && delete.hasValue(rules.ordering)
        && !delete.sameCell(rules.ordering, rules.zeros, rules.ordering);
  }
}
