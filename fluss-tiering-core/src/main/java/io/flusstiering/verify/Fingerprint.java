package io.flusstiering.verify;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Stands for some values. At 128 bits, no two of a table's rows share one by chance. */
public record Fingerprint(long high, long low) {
  static Fingerprint readFrom(DataInput in) throws IOException {
    return new Fingerprint(in.readLong(), in.readLong());
  }

  void writeTo(DataOutput out) throws IOException {
    out.writeLong(high);
    out.writeLong(low);
  }
}
