package io.flusstiering.paimon;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTags;
import io.flusstiering.paimon.snapshot.History;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/** Paimon's tags, each a file with a copy of its snapshot. */
record PaimonTags(FileStoreTable table) implements LakeTags {

  @Override
  public List<Tag> list() {
    return table.tagManager().tagObjects().stream()
        .map(
            tag ->
                new Tag(
                    tag.getRight(),
                    History.describe(tag.getLeft()),
                    tag.getLeft().id(),
                    expiry(tag.getLeft())))
        .toList();
  }

  @Override
  public boolean create(String name, long snapshotId, @Nullable Duration retained) {
    if (!name.matches("[^/\\\\:\\p{Cntrl}]{1,200}")) {
      throw new LakeException(
          "A Paimon tag is a file, and cannot be named '%s'. Use up to 200 characters, and none of / \\ :."
              .formatted(name));
    }
    if (table.tagManager().tagExists(name)) {
      return false;
    }
    // With automatic tags on, Paimon lets no snapshot complete two periods.
    table
        .copyWithoutTimeTravel(Map.of(CoreOptions.TAG_AUTOMATIC_CREATION.key(), "none"))
        .createTag(name, snapshotId, retained);
    return true;
  }

  @Override
  public void delete(String name) {
    table.deleteTag(name);
  }

  /** Paimon notes when it made a tag by the clock of the JVM. */
  private static @Nullable Instant expiry(org.apache.paimon.tag.Tag tag) {
    return tag.getTagCreateTime() == null || tag.getTagTimeRetained() == null
        ? null
        : tag.getTagCreateTime()
            .atZone(ZoneId.systemDefault())
            .toInstant()
            .plus(tag.getTagTimeRetained());
  }
}
