package io.flusstiering.parquet;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * One field of the schema, which works out levels for many rows at once. It reads only slots that
 * its parents have, so whatever lies under a null is never looked at.
 */
abstract class FieldNode {

  /** A field's source, and its Parquet levels where it has a value. */
  record Shape(String name, ArrowType type, boolean required, int definition, int repetition) {}

  final Shape shape;
  private final List<FieldNode> children;
  private @Nullable FieldVector bound;

  FieldNode(Shape shape, List<FieldNode> children) {
    this.shape = shape;
    this.children = children;
  }

  static void bindAll(List<FieldNode> nodes, List<FieldVector> vectors, String owner) {
    if (nodes.size() != vectors.size()) {
      throw new IllegalArgumentException(
          "%s has %d columns, but the file has %d.".formatted(owner, vectors.size(), nodes.size()));
    }
    for (int i = 0; i < nodes.size(); i++) {
      nodes.get(i).bind(vectors.get(i));
    }
  }

  @SuppressWarnings("ReferenceEquality") // A vector keeps its type, whatever is loaded into it.
  private void bind(FieldVector vector) {
    if (vector == bound) {
      return;
    }
    ArrowType type = vector.getField().getType();
    if (!type.equals(shape.type)) {
      throw new IllegalArgumentException(
          "Column '%s' comes as %s, but the file was opened for %s."
              .formatted(shape.name, type, shape.type));
    }
    FieldVector holder = vector instanceof MapVector map ? map.getDataVector() : vector;
    bindAll(children, holder.getChildrenFromFields(), "Column '" + shape.name + "'");
    bound = vector;
  }

  final void write(Slots slots) throws IOException {
    FieldVector vector = Objects.requireNonNull(bound);
    write(vector, markNulls(vector.getValidityBuffer(), slots));
  }

  /** Takes slots in which this field's own nulls are marked. */
  abstract void write(FieldVector vector, Slots slots) throws IOException;

  final void writeChildren(Slots slots) throws IOException {
    for (FieldNode child : children) {
      child.write(slots);
    }
  }

  private Slots markNulls(ArrowBuf validity, Slots slots) {
    if (slots.positions() == null && allSet(validity, slots.from(), slots.from() + slots.count())) {
      return slots;
    }
    int[] positions = new int[slots.count()];
    int absent = ~(shape.definition - 1);
    int loaded = -1;
    int bits = 0;
    int nulls = 0;
    for (int i = 0; i < positions.length; i++) {
      int position = slots.position(i);
      if (position >= 0) {
        if (position >> 3 != loaded) {
          loaded = position >> 3;
          bits = validity.getByte(loaded);
        }
        // All ones for a null. Nulls come at random, so a branch would often be mispredicted.
        int mask = (bits >> (position & 7) & 1) - 1;
        position = (position & ~mask) | (absent & mask);
        nulls -= mask;
      }
      positions[i] = position;
    }
    if (nulls > 0 && shape.required) {
      throw new IllegalArgumentException(
          "Column '%s' holds a null, but the lake requires a value. Make it nullable in the lake."
              .formatted(shape.name));
    }
    return new Slots(slots.rows(), slots.count(), 0, positions, slots.repetitions());
  }

  private static boolean allSet(ArrowBuf bits, int from, int to) {
    int i = from;
    while (i < to) {
      if ((i & 7) == 0 && to - i >= Long.SIZE) {
        if (bits.getLong(i >> 3) != -1) {
          return false;
        }
        i += Long.SIZE;
      } else {
        int count = Math.min(Byte.SIZE - (i & 7), to - i);
        if ((~bits.getByte(i >> 3) >> (i & 7) & ((1 << count) - 1)) != 0) {
          return false;
        }
        i += count;
      }
    }
    return true;
  }

  static final class Leaf extends FieldNode {
    private final ColumnEncoder column;

    Leaf(Shape shape, ColumnEncoder column) {
      super(shape, List.of());
      this.column = column;
    }

    @Override
    void write(FieldVector vector, Slots slots) throws IOException {
      column.write(vector, slots);
    }
  }

  static final class Struct extends FieldNode {
    Struct(Shape shape, List<FieldNode> fields) {
      super(shape, fields);
    }

    @Override
    void write(FieldVector vector, Slots slots) throws IOException {
      writeChildren(slots);
    }
  }

  /** A list, whose child is the element, or a map, whose children are the key and the value. */
  static final class Repeated extends FieldNode {
    Repeated(Shape shape, List<FieldNode> entry) {
      super(shape, entry);
    }

    @Override
    void write(FieldVector vector, Slots slots) throws IOException {
      ListVector list = (ListVector) vector;
      int[] starts = new int[slots.count()];
      int[] sizes = new int[slots.count()];
      int count = 0;
      for (int i = 0; i < starts.length; i++) {
        int position = slots.position(i);
        starts[i] = position;
        sizes[i] = 1;
        if (position >= 0) {
          int start = list.getElementStartIndex(position);
          int size = list.getElementEndIndex(position) - start;
          starts[i] = size == 0 ? ~shape.definition : start;
          sizes[i] = Math.max(1, size);
        }
        count += sizes[i];
      }
      int[] positions = new int[count];
      byte[] repetitions = new byte[count];
      byte further = (byte) (shape.repetition + 1);
      int next = 0;
      for (int i = 0; i < starts.length; i++) {
        for (int k = 0; k < sizes[i]; k++, next++) {
          positions[next] = starts[i] + k;
          repetitions[next] = k == 0 ? slots.repetition(i) : further;
        }
      }
      writeChildren(new Slots(slots.rows(), count, 0, positions, repetitions));
    }
  }
}
