package io.flusstiering.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.lake.KeyRange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeFamily;
import org.apache.fluss.types.DataTypeRoot;
import org.jspecify.annotations.Nullable;

/** The keys between bounds on those key columns that every lake can skip files by. */
final class KeyBox {
  private final Rules rules;
  private final int[] columns;

  /** For each column its low and its high bound, as a row of one cell. Null stands for none. */
  private final @Nullable Row[] bounds;

  private KeyBox(Rules rules, int[] columns, @Nullable Row[] bounds) {
    this.rules = rules;
    this.columns = columns;
    this.bounds = bounds;
  }

  static KeyBox everything(Rules rules) {
    int[] columns = IntStream.of(rules.key).filter(i -> isBounded(rules, i)).toArray();
    return new KeyBox(rules, columns, new Row[2 * columns.length]);
  }

  /** The box of one key. */
  static KeyBox around(Row row, Rules rules) {
    KeyBox box = everything(rules);
    for (int side = 0; side < box.bounds.length; side++) {
      Row bound = new Row();
      bound.putCell(row, box.columns[side / 2]);
      box.bounds[side] = bound;
    }
    return box;
  }

  boolean isEverything() {
    return IntStream.range(0, bounds.length).allMatch(side -> bounds[side] == null);
  }

  boolean contains(Row row) {
    for (int side = 0; side < bounds.length; side++) {
      if (isBeyond(side, row, columns[side / 2])) {
        return false;
      }
    }
    return true;
  }

  /** Moves the bounds just far enough. */
  void include(Row row) {
    for (int side = 0; side < bounds.length; side++) {
      Row bound = bounds[side];
      if (bound != null && isBeyond(side, row, columns[side / 2])) {
        bound.start(Row.INSERT).putCell(row, columns[side / 2]);
      }
    }
  }

  /**
   * Drops each bound that the other box passes. Moving it instead would have rising or scattered
   * keys read the table again at every commit.
   *
   * @return boxes that cover what this one has gained
   */
  List<KeyBox> openTo(KeyBox other) {
    List<KeyBox> gained = new ArrayList<>();
    for (int side = 0; side < bounds.length; side++) {
      Row theirs = other.bounds[side];
      if (theirs != null && isBeyond(side, theirs, 0)) {
        KeyBox slab = new KeyBox(rules, columns, bounds.clone());
        slab.bounds[side ^ 1] = bounds[side];
        slab.bounds[side] = null;
        gained.add(slab);
        bounds[side] = null;
      }
    }
    return gained;
  }

  List<KeyRange> ranges() {
    return IntStream.range(0, columns.length)
        .mapToObj(
            i ->
                new KeyRange(
                    rules.columns.getFieldNames().get(columns[i]), value(2 * i), value(2 * i + 1)))
        .toList();
  }

  private boolean isBeyond(int side, Row row, int column) {
    Row bound = bounds[side];
    if (bound == null) {
      return false;
    }
    int order = row.compare(column, bound, 0);
    return side % 2 == 0 ? order < 0 : order > 0;
  }

  private @Nullable Object value(int side) {
    Row bound = bounds[side];
    if (bound == null) {
      return null;
    }
    if (!rules.columns.getTypeAt(columns[side / 2]).is(DataTypeFamily.CHARACTER_STRING)) {
      return bound.getLong(0);
    }
    // Bytes that are not UTF-8 have no String, and so give no bound.
    String text = new String(bound.getBytes(0), UTF_8);
    return Arrays.equals(text.getBytes(UTF_8), bound.getBytes(0)) ? text : null;
  }

  private static boolean isBounded(Rules rules, int column) {
    DataType type = rules.columns.getTypeAt(column);
    return type.isAnyOf(DataTypeFamily.INTEGER_NUMERIC, DataTypeFamily.CHARACTER_STRING)
        || type.is(DataTypeRoot.DATE);
  }
}
