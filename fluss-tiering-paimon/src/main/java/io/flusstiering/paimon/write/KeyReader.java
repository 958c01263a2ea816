package io.flusstiering.paimon.write;

import io.flusstiering.arrow.ValueReader;
import io.flusstiering.paimon.types.PaimonValues;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.RowType;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryRowWriter;
import org.apache.paimon.data.BinaryWriter;
import org.apache.paimon.types.DataType;

/** Reads some columns of a row into Paimon's binary form, which it hashes and stores keys in. */
final class KeyReader {
  private interface Field {
    void write(FieldVector column, int row);
  }

  private final int[] columns;
  private final Field[] fields;
  private final BinaryRow key;
  private final BinaryRowWriter writer;
  private byte[] text = new byte[0];

  KeyReader(RowType given, org.apache.paimon.types.RowType stored, List<String> names) {
    columns = stored.getFieldIndices(names);
    key = new BinaryRow(columns.length);
    writer = new BinaryRowWriter(key);
    fields = new Field[columns.length];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = field(i, given.getTypeAt(columns[i]), stored.getTypeAt(columns[i]));
    }
  }

  /** The result is valid until the next call. */
  BinaryRow read(List<FieldVector> vectors, int row) {
    writer.reset();
    for (int i = 0; i < fields.length; i++) {
      fields[i].write(vectors.get(columns[i]), row);
    }
    writer.complete();
    return key;
  }

  private Field field(int position, org.apache.fluss.types.DataType given, DataType stored) {
    BinaryWriter.ValueSetter setter = BinaryWriter.createValueSetter(stored);
    ValueReader reader = ValueReader.of(given);
    UnaryOperator<Object> convert = PaimonValues.converter(given, stored);
    Field any =
        (column, row) -> setter.setValue(writer, position, convert.apply(reader.read(column, row)));
    // The usual key types go without an object for each row.
    Field present =
        switch (stored.getTypeRoot()) {
          case INTEGER, DATE ->
              given.isAnyOf(DataTypeRoot.INTEGER, DataTypeRoot.DATE)
                  ? (column, row) ->
                      writer.writeInt(position, column.getDataBuffer().getInt(4L * row))
                  : any;
          case BIGINT ->
              given.is(DataTypeRoot.BIGINT)
                  ? (column, row) ->
                      writer.writeLong(position, column.getDataBuffer().getLong(8L * row))
                  : any;
          case CHAR, VARCHAR -> (column, row) -> writeText(position, column, row);
          default -> any;
        };
    return (column, row) -> {
      if (column.isNull(row)) {
        writer.setNullAt(position);
      } else {
        present.write(column, row);
      }
    };
  }

  private void writeText(int position, FieldVector column, int row) {
    ArrowBuf offsets = column.getOffsetBuffer();
    int start = offsets.getInt(4L * row);
    int length = offsets.getInt(4L * row + 4) - start;
    if (text.length < length) {
      text = new byte[2 * length];
    }
    column.getDataBuffer().getBytes(start, text, 0, length);
    writer.writeBinary(position, text, 0, length);
  }
}
