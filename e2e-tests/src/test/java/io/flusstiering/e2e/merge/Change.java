package io.flusstiering.e2e.merge;

import java.util.Arrays;
import java.util.List;
import org.apache.fluss.record.ChangeType;

/** A record with a value for each of a table's columns, in order. */
record Change(ChangeType type, List<Object> values) {

  enum Missing {
    /** Stands for a column that the record does not carry. */
    ABSENT
  }

  static Change upsert(Object... values) {
    return new Change(ChangeType.UPDATE_AFTER, Arrays.asList(values));
  }

  static Change delete(Object... values) {
    return new Change(ChangeType.DELETE, Arrays.asList(values));
  }

  boolean carries(int column) {
    return column < values.size() && values.get(column) != Missing.ABSENT;
  }
}
