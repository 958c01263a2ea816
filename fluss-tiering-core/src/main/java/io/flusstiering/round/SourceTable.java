package io.flusstiering.round;

import java.io.Serializable;

/** A Fluss table. One that is dropped and made again under its name has another id. */
public record SourceTable(long id, String database, String name) implements Serializable {
  @Override
  public String toString() {
    return database + "." + name;
  }
}
