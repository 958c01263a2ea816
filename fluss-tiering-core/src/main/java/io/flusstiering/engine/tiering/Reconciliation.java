package io.flusstiering.engine.tiering;

import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Lineage;
import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.round.Recovery;
import io.flusstiering.round.SourceTable;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.IterableUtils;
import org.jspecify.annotations.Nullable;

/** Compares the lake's last tiered snapshot with the one that Fluss knows. */
public final class Reconciliation {
  /** Fluss keeps a table's offsets files in a directory that ends with the table's id. */
  private static final Pattern OFFSETS_PATH = Pattern.compile("-(\\d+)/metadata/[^/]+\\.offsets$");

  private Reconciliation() {}

  /**
   * Whether a job died between its lake commit and its report.
   *
   * @param newest the lake's newest tiered snapshot, live or not
   * @param known the id of the one that Fluss knows
   * @param sourceId the value of {@link Marks#SOURCE} for {@code table}
   * @throws TieringException if going on could lose or double rows
   */
  public static boolean isLakeAhead(
      LakeTable lake,
      @Nullable LakeSnapshot newest,
      @Nullable Long known,
      SourceTable table,
      String sourceId)
      throws IOException {
    if (newest != null) {
      checkSource(newest, table, sourceId);
      boolean follows =
          known == null || known.toString().equals(newest.properties().get(Marks.FOLLOWS));
      if (follows || Objects.equals(known, newest.id()) || isAncestor(known, newest, lake)) {
        Lineage.checkAncestry(lake, newest, table);
        return follows || !Objects.equals(known, newest.id());
      }
    }
    // What is left is a rollback, or an expired snapshot of the stock job, which keeps no record.
    if (known != null
        && (IterableUtils.toStream(lake.history()).anyMatch(snapshot -> snapshot.equals(newest))
            || Lineage.findAncestry(
                    lake, new LakeSnapshot(known, null, ServiceRole.USER, true, Map.of()))
                != Ancestry.CONFIRMED)) {
      throw Recovery.pause(
          table,
          "Fluss counts on lake snapshot %d, which is not in the lake table's history. The table was rolled back or replaced, or the snapshot has expired without a trace."
              .formatted(known));
    }
    return false;
  }

  private static void checkSource(LakeSnapshot newest, SourceTable table, String sourceId) {
    Matcher path = OFFSETS_PATH.matcher(newest.properties().getOrDefault(Marks.OFFSETS_FILE, ""));
    if (!sourceId.equals(newest.properties().getOrDefault(Marks.SOURCE, sourceId))
        || (path.find() && !path.group(1).equals(Long.toString(table.id())))) {
      throw Recovery.pause(
          table,
          "The lake table holds the rows of an earlier Fluss table of this name, or of another one.");
    }
  }

  /** Whether {@code newest} is live, and follows a tiered snapshot with the id {@code known}. */
  private static boolean isAncestor(@Nullable Long known, LakeSnapshot newest, LakeTable lake) {
    boolean isParent = false;
    boolean isLive = false;
    for (LakeSnapshot snapshot : lake.history()) {
      if (isParent) {
        return Marks.isBy(snapshot, ServiceRole.USER);
      }
      isLive |= snapshot.equals(newest);
      isParent = isLive && Objects.equals(known, snapshot.parentId());
    }
    return isParent;
  }
}
