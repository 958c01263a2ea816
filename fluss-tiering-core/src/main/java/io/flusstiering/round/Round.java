package io.flusstiering.round;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One table's step from the offsets that the lake holds to later ones: the unit of commit, retry,
 * isolation and reporting.
 *
 * @param offsets where every bucket stands once the round is committed
 * @param flussSnapshot the lake snapshot that Fluss knew at the start
 * @param properties to be recorded in the snapshot
 */
public record Round(
    String id,
    SourceTable table,
    int schemaId,
    Target target,
    WritePath writePath,
    int splitCount,
    Map<Bucket, Long> offsets,
    @Nullable Long flussSnapshot,
    Map<String, String> properties,
    Outlook outlook)
    implements Serializable {

  /** Of a table without watermark and marks. */
  public Round(
      String id,
      SourceTable table,
      int schemaId,
      Target target,
      WritePath writePath,
      int splitCount,
      Map<Bucket, Long> offsets,
      @Nullable Long flussSnapshot,
      Map<String, String> properties) {
    this(
        id,
        table,
        schemaId,
        target,
        writePath,
        splitCount,
        offsets,
        flussSnapshot,
        properties,
        Outlook.NONE);
  }

  public Round with(Outlook newOutlook, Map<String, String> moreProperties) {
    Map<String, String> all = new HashMap<>(properties);
    all.putAll(moreProperties);
    return new Round(
        id,
        table,
        schemaId,
        target,
        writePath,
        splitCount,
        offsets,
        flussSnapshot,
        all,
        newOutlook);
  }

  public static String newId() {
    return UUID.randomUUID().toString();
  }

  /** The same work under a new id, so that what is left of the first try is told apart. */
  public Round again() {
    return new Round(
        newId(),
        table,
        schemaId,
        target,
        writePath,
        splitCount,
        offsets,
        flussSnapshot,
        properties,
        outlook);
  }

  public Split split(int index, Slice slice) {
    return new Split(
        id, index, table, schemaId, target, writePath.batches(), outlook.timeColumn(), slice);
  }
}
