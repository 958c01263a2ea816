package io.flusstiering.lake;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.annotation.PublicEvolving;

/** Where a lake table is. Names are text: they must never be read as paths. */
@PublicEvolving
public sealed interface TableAddress {

  /** For a lake's drafts, which carry their address. */
  default void writeTo(DataOutput out) throws IOException {
    out.writeBoolean(this instanceof InCatalog);
    if (this instanceof InCatalog name) {
      out.writeUTF(name.database());
      out.writeUTF(name.table());
    } else {
      out.writeUTF(((AtPath) this).path());
    }
  }

  static TableAddress readFrom(DataInput in) throws IOException {
    return in.readBoolean() ? new InCatalog(in.readUTF(), in.readUTF()) : new AtPath(in.readUTF());
  }

  /** A table in the catalog. */
  record InCatalog(String database, String table) implements TableAddress {
    @Override
    public String toString() {
      return database + "." + table;
    }
  }

  /** A table that is a directory, known to no catalog. */
  record AtPath(String path) implements TableAddress {
    @Override
    public String toString() {
      return path;
    }
  }
}
