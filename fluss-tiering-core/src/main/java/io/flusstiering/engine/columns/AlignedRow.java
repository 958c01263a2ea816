package io.flusstiering.engine.columns;

import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.Decimal;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalArray;
import org.apache.fluss.row.InternalMap;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.row.TimestampLtz;
import org.apache.fluss.row.TimestampNtz;
import org.apache.fluss.types.RowType;

/** Shows the rows of one stored schema in a lake table's columns, without copying them. */
public final class AlignedRow implements InternalRow {
  private final int[] positions;
  private final int storedCount;
  private final int bucket;
  private InternalRow row = new GenericRow(0);
  private long offset;
  private long timestamp;

  public AlignedRow(ColumnMapping mapping, RowType stored, int bucket) {
    positions = mapping.positionsIn(stored);
    storedCount = stored.getFieldCount();
    this.bucket = bucket;
  }

  public AlignedRow of(InternalRow stored, long logOffset, long logTimestamp) {
    row = stored;
    offset = logOffset;
    timestamp = logTimestamp;
    return this;
  }

  @Override
  public int getFieldCount() {
    return positions.length;
  }

  @Override
  public boolean isNullAt(int field) {
    return positions[field] == ColumnMapping.NOWHERE
        || (!isSystem(field) && row.isNullAt(positions[field]));
  }

  @Override
  public int getInt(int field) {
    return isSystem(field) ? bucket : row.getInt(positions[field]);
  }

  @Override
  public long getLong(int field) {
    return isSystem(field) ? offset : row.getLong(positions[field]);
  }

  @Override
  public TimestampLtz getTimestampLtz(int field, int precision) {
    return isSystem(field)
        ? TimestampLtz.fromEpochMillis(timestamp)
        : row.getTimestampLtz(positions[field], precision);
  }

  @Override
  public boolean getBoolean(int field) {
    return row.getBoolean(positions[field]);
  }

  @Override
  public byte getByte(int field) {
    return row.getByte(positions[field]);
  }

  @Override
  public short getShort(int field) {
    return row.getShort(positions[field]);
  }

  @Override
  public float getFloat(int field) {
    return row.getFloat(positions[field]);
  }

  @Override
  public double getDouble(int field) {
    return row.getDouble(positions[field]);
  }

  @Override
  public BinaryString getChar(int field, int length) {
    return row.getChar(positions[field], length);
  }

  @Override
  public BinaryString getString(int field) {
    return row.getString(positions[field]);
  }

  @Override
  public Decimal getDecimal(int field, int precision, int scale) {
    return row.getDecimal(positions[field], precision, scale);
  }

  @Override
  public TimestampNtz getTimestampNtz(int field, int precision) {
    return row.getTimestampNtz(positions[field], precision);
  }

  @Override
  public byte[] getBinary(int field, int length) {
    return row.getBinary(positions[field], length);
  }

  @Override
  public byte[] getBytes(int field) {
    return row.getBytes(positions[field]);
  }

  @Override
  public InternalArray getArray(int field) {
    return row.getArray(positions[field]);
  }

  @Override
  public InternalMap getMap(int field) {
    return row.getMap(positions[field]);
  }

  @Override
  public InternalRow getRow(int field, int fieldCount) {
    return row.getRow(positions[field], fieldCount);
  }

  /** Each of the three has a type of its own, so the getter tells which is meant. */
  private boolean isSystem(int field) {
    return positions[field] >= storedCount;
  }
}
