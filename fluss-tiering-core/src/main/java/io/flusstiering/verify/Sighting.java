package io.flusstiering.verify;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What one side says of a row.
 *
 * @param key tells the row from others: its primary key, its place in the log, or all its values
 * @param values a hash of all its values
 * @param part where it is counted, unless Fluss has already said so
 */
public record Sighting(Kind kind, Fingerprint key, long values, int part) {
  private static final Kind[] KINDS = Kind.values();

  /** Fluss speaks first, in log order. */
  public enum Kind {
    /** Fluss has one more such row. */
    APPENDED,
    /** Fluss has this row in place of any earlier one of its key. */
    PUT,
    DELETED,
    /** Fluss no longer knows what the key held at the committed offset. */
    FORGOTTEN,
    /** The lake has the row, and Fluss must have it too. */
    STORED,
    /** The lake has the row, and Fluss may have let go of it. */
    STORED_MAYBE_OLD
  }

  static Sighting readFrom(DataInput in) throws IOException {
    return new Sighting(
        KINDS[in.readByte()], Fingerprint.readFrom(in), in.readLong(), in.readInt());
  }

  @SuppressWarnings("EnumOrdinal") // The files do not outlive the process.
  void writeTo(DataOutput out) throws IOException {
    out.writeByte(kind.ordinal());
    key.writeTo(out);
    out.writeLong(values);
    out.writeInt(part);
  }
}
