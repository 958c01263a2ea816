package io.flusstiering.round;

import java.io.Serializable;

/**
 * What upkeep has done for one table since the job last started.
 *
 * @param removedFiles those that dead rounds had left
 * @param lastError empty if nothing has failed
 */
public record UpkeepCounts(
    long compactions, long expiredSnapshots, long removedFiles, long failures, String lastError)
    implements Serializable {

  public static final UpkeepCounts NONE = new UpkeepCounts(0, 0, 0, 0, "");

  public UpkeepCounts plus(UpkeepCounts later) {
    return new UpkeepCounts(
        compactions + later.compactions,
        expiredSnapshots + later.expiredSnapshots,
        removedFiles + later.removedFiles,
        failures + later.failures,
        later.lastError.isEmpty() ? lastError : later.lastError);
  }
}
