package io.flusstiering.round;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The lake table of a round, as it was when the round was planned.
 *
 * @param tableId tells it from a later table of the same name
 * @param head its current snapshot, if it had one
 * @param headTimeMillis the commit time of {@code head}, whose id alone may be reused after a
 *     rollback
 * @param draft describes it if it did not exist
 */
@SuppressWarnings("ArrayRecordComponent") // Only carried, never compared.
public record Target(
    String database,
    String name,
    String tableId,
    @Nullable Long head,
    long headTimeMillis,
    byte @Nullable [] draft)
    implements Serializable {

  /** As users write it: {@code database.table}, or a path. */
  public String title() {
    return database.isEmpty() ? name : database + "." + name;
  }
}
