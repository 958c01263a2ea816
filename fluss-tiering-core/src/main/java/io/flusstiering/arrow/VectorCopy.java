package io.flusstiering.arrow;

import static org.apache.arrow.memory.util.MemoryUtil.copyMemory;
import static org.apache.arrow.memory.util.MemoryUtil.getByte;
import static org.apache.arrow.memory.util.MemoryUtil.getInt;
import static org.apache.arrow.memory.util.MemoryUtil.getLong;
import static org.apache.arrow.memory.util.MemoryUtil.putByte;
import static org.apache.arrow.memory.util.MemoryUtil.putInt;
import static org.apache.arrow.memory.util.MemoryUtil.putLong;

import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.jspecify.annotations.Nullable;

/**
 * Copies rows to the end of a vector, overwriting what an earlier use left there. It works on raw
 * addresses, as Arrow's own copy checks bounds and dispatches for every value.
 */
final class VectorCopy {
  /** Up to this length, a loop over words beats a call to copy memory. */
  private static final int SHORT_VALUE = 64;

  private VectorCopy() {}

  /** {@code count} rows that start at {@code from}: in the index if there is one. */
  @SuppressWarnings("ArrayRecordComponent") // A borrowed view, never compared.
  record Rows(int @Nullable [] index, int from, int count) {
    int get(int i) {
      return index == null ? from + i : index[from + i];
    }
  }

  static void copy(FieldVector source, Rows rows, FieldVector target, int at) {
    if (rows.count() == 0) {
      return;
    }
    if (target instanceof BaseFixedWidthVector fixed) {
      copyFixed(source, rows, fixed, at);
    } else if (target instanceof BaseVariableWidthVector variable) {
      copyVariable(source, rows, variable, at);
    } else if (target instanceof ListVector list) {
      copyList((ListVector) source, rows, list, at);
    } else {
      ((StructVector) target).setIndexDefined(at + rows.count() - 1);
      List<FieldVector> from = source.getChildrenFromFields();
      List<FieldVector> to = target.getChildrenFromFields();
      for (int i = 0; i < to.size(); i++) {
        copy(from.get(i), rows, to.get(i), at);
      }
    }
    copyBits(source.getValidityBuffer(), rows, target.getValidityBuffer(), at);
  }

  private static void copyFixed(
      FieldVector source, Rows rows, BaseFixedWidthVector target, int at) {
    int count = rows.count();
    if (target.getValueCapacity() < at + count) {
      long bits = Math.max(1, Byte.SIZE * target.getTypeWidth());
      grow(target, at, (at * bits + 7) / 8, ((at + count) * bits + 7) / 8, (at + count + 7) / 8);
    }
    if (target instanceof BitVector) {
      copyBits(source.getDataBuffer(), rows, target.getDataBuffer(), at);
      return;
    }
    long width = target.getTypeWidth();
    long in = source.getDataBuffer().memoryAddress();
    long out = target.getDataBuffer().memoryAddress() + at * width;
    int[] index = rows.index();
    int from = rows.from();
    if (index == null) {
      copyMemory(in + from * width, out, count * width);
    } else if (width == 4) {
      for (int i = 0; i < count; i++) {
        putInt(out + 4L * i, getInt(in + 4L * index[from + i]));
      }
    } else if (width == 8) {
      for (int i = 0; i < count; i++) {
        putLong(out + 8L * i, getLong(in + 8L * index[from + i]));
      }
    } else if (width == 16) {
      for (int i = 0; i < count; i++) {
        long value = in + 16L * index[from + i];
        putLong(out + 16L * i, getLong(value));
        putLong(out + 16L * i + 8, getLong(value + 8));
      }
    } else {
      for (int i = 0; i < count; i++) {
        copyMemory(in + width * index[from + i], out + width * i, width);
      }
    }
  }

  private static void copyVariable(
      FieldVector source, Rows rows, BaseVariableWidthVector target, int at) {
    int count = rows.count();
    while (target.getValueCapacity() < at + count) {
      target.reallocValidityAndOffsetBuffers();
    }
    long inOffsets = source.getOffsetBuffer().memoryAddress();
    long outOffsets = target.getOffsetBuffer().memoryAddress() + 4L * at;
    int start = getInt(outOffsets);
    long end = start;
    for (int i = 0; i < count; i++) {
      long offset = inOffsets + 4L * rows.get(i);
      end += getInt(offset + 4) - getInt(offset);
      putInt(outOffsets + 4L * i + 4, (int) end);
    }
    // The spare word lets short values be copied in whole words.
    int needed = Math.toIntExact(end + Long.BYTES);
    if (target.getDataBuffer().capacity() < needed) {
      grow(target, at, start, needed, 0);
    }
    target.setLastSet(at + count - 1);
    long in = source.getDataBuffer().memoryAddress();
    long out = target.getDataBuffer().memoryAddress() + start;
    if (rows.index() == null) {
      copyMemory(in + getInt(inOffsets + 4L * rows.from()), out, end - start);
      return;
    }
    long lastWord = source.getDataBuffer().capacity() - Long.BYTES;
    for (int i = 0; i < count; i++) {
      long offset = inOffsets + 4L * rows.get(i);
      int first = getInt(offset);
      int length = getInt(offset + 4) - first;
      if (length <= SHORT_VALUE && first + length <= lastWord) {
        for (int done = 0; done < length; done += Long.BYTES) {
          putLong(out + done, getLong(in + first + done));
        }
      } else {
        copyMemory(in + first, out, length);
      }
      out += length;
    }
  }

  /**
   * Makes room for data and validity. Arrow's own way would fill the new room with zeros, and so
   * fault in pages of which up to half are never used.
   */
  private static void grow(
      FieldVector target, int rows, long used, long dataBytes, long bitmapBytes) {
    List<ArrowBuf> buffers = new ArrayList<>();
    try {
      buffers.add(withRoom(target, target.getValidityBuffer(), (rows + 7) / 8, bitmapBytes));
      if (target instanceof BaseVariableWidthVector) {
        buffers.add(withRoom(target, target.getOffsetBuffer(), 0, 0));
      }
      buffers.add(withRoom(target, target.getDataBuffer(), used, dataBytes));
      target.loadFieldBuffers(new ArrowFieldNode(rows, 0), buffers);
    } finally {
      buffers.forEach(ArrowBuf::close);
    }
  }

  /** The caller closes the result, which may be the same buffer. */
  private static ArrowBuf withRoom(FieldVector owner, ArrowBuf buffer, long used, long needed) {
    if (buffer.capacity() >= needed) {
      buffer.getReferenceManager().retain();
      return buffer;
    }
    ArrowBuf larger = owner.getAllocator().buffer(Math.max(needed, 2 * buffer.capacity()));
    larger.setBytes(0, buffer, 0, used);
    return larger;
  }

  private static void copyList(ListVector source, Rows rows, ListVector target, int at) {
    int firstElement = target.startNewValue(at);
    for (int i = 0; i < rows.count(); i++) {
      int row = rows.get(i);
      target.startNewValue(at + i);
      target.endValue(
          at + i,
          source.isNull(row)
              ? 0
              : source.getElementEndIndex(row) - source.getElementStartIndex(row));
    }
    int[] elements = new int[target.getElementEndIndex(at + rows.count() - 1) - firstElement];
    int count = 0;
    for (int i = 0; i < rows.count(); i++) {
      int element = source.getElementStartIndex(rows.get(i));
      for (int end = target.getElementEndIndex(at + i) - firstElement; count < end; count++) {
        elements[count] = element++;
      }
    }
    Rows children = new Rows(elements, 0, count);
    copy(source.getDataVector(), children, target.getDataVector(), firstElement);
  }

  private static void copyBits(ArrowBuf source, Rows rows, ArrowBuf target, int at) {
    long in = source.memoryAddress();
    long out = target.memoryAddress() + (at >>> 3);
    int filled = at & 7;
    int pending = getByte(out) & ((1 << filled) - 1);
    int i = 0;
    while (i < rows.count()) {
      int row = rows.get(i);
      int bits = rows.index() == null ? Math.min(8 - (row & 7), rows.count() - i) : 1;
      pending |= ((getByte(in + (row >>> 3)) >> (row & 7)) & ((1 << bits) - 1)) << filled;
      filled += bits;
      i += bits;
      if (filled >= 8) {
        putByte(out++, (byte) pending);
        pending >>>= 8;
        filled -= 8;
      }
    }
    if (filled > 0) {
      putByte(out, (byte) pending);
    }
  }
}
