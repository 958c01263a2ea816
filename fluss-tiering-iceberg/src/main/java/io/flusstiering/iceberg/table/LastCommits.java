package io.flusstiering.iceberg.table;

import com.fasterxml.jackson.databind.JsonNode;
import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * Each user's last commit, in a table property that outlives snapshot expiry and rollbacks.
 * docs/formats.md has the format.
 */
public final class LastCommits {
  private static final String PREFIX = "fluss-tiering.last-commit.";

  /**
   * Apart from the commit's property, because a REST catalog lets a stale writer replace either.
   */
  private static final String ANCHOR_PREFIX = "fluss-tiering.anchor.";

  private static final int VERSION = 2;

  /**
   * A user's last commit.
   *
   * @param anchorId the newest snapshot that is known to descend from the commit
   */
  private record Entry(int version, LakeSnapshot commit, long sequenceNumber, long anchorId) {
    static Entry parse(String user, String text, TableMetadata metadata) {
      JsonNode json = JsonUtil.parse(text, node -> node);
      int version = json.path("version").asInt();
      if (version < 1 || version > VERSION) {
        throw new LakeException(
            "A newer release wrote the property %s%s of the Iceberg table. Upgrade this job."
                .formatted(PREFIX, user));
      }
      long id = JsonUtil.getLong("snapshot-id", json);
      LakeSnapshot commit =
          new LakeSnapshot(
              id,
              JsonUtil.getLongOrNull("parent-id", json),
              user,
              true,
              JsonUtil.getStringMap("properties", json),
              json.path("timestamp-ms").asLong(0));
      String[] anchor = metadata.property(ANCHOR_PREFIX + user, "").split(":", 2);
      long sequenceNumber = JsonUtil.getLong("sequence-number", json);
      return anchor[0].equals(Long.toString(id))
          ? new Entry(VERSION, commit, sequenceNumber, Long.parseLong(anchor[1]))
          : new Entry(version, commit, sequenceNumber, id);
    }

    String format() {
      return JsonUtil.generate(
          json -> {
            json.writeStartObject();
            json.writeNumberField("version", VERSION);
            json.writeNumberField("snapshot-id", commit.id());
            JsonUtil.writeLongFieldIfPresent("parent-id", commit.parentId(), json);
            json.writeNumberField("sequence-number", sequenceNumber);
            json.writeNumberField("timestamp-ms", commit.timeMillis());

            JsonUtil.writeStringMap("properties", commit.properties(), json);
            json.writeEndObject();
          },
          false);
    }

    boolean isCommitOrAnchor(long snapshotId) {
      return snapshotId == commit.id() || snapshotId == anchorId;
    }
  }

  private LastCommits() {}

  public static Optional<LakeSnapshot> find(TableMetadata metadata, String user) {
    return findEntry(metadata, user).map(Entry::commit);
  }

  public static List<LakeSnapshot> list(TableMetadata metadata) {
    return listEntries(metadata).map(Entry::commit).toList();
  }

  /** Records that the current snapshot is {@code commit}. */
  static TableMetadata recordCommit(Commit commit, TableMetadata metadata) {
    Snapshot snapshot = metadata.currentSnapshot();
    long id = snapshot.snapshotId();
    LakeSnapshot described =
        new LakeSnapshot(
            id,
            snapshot.parentId(),
            commit.user(),
            true,
            commit.properties(),
            snapshot.timestampMillis());
    String text = new Entry(VERSION, described, snapshot.sequenceNumber(), id).format();
    return TableMetadata.buildFrom(metadata)
        .setProperties(Map.of(PREFIX + commit.user(), text))
        .build();
  }

  /** Records that {@code descendantId} descends from the last commit of {@code user}. */
  public static TableMetadata recordAncestry(
      TableMetadata metadata, String user, long descendantId) {
    return storeAnchors(
        metadata,
        findEntry(metadata, user).stream().filter(entry -> !entry.isCommitOrAnchor(descendantId)),
        descendantId);
  }

  /**
   * Moves to the current snapshot each anchor that is its ancestor in {@code base}, and that {@code
   * expired} lacks.
   */
  public static TableMetadata recordAncestryAtExpiry(TableMetadata base, TableMetadata expired) {
    Set<Long> ancestorIds =
        StreamSupport.stream(History.of(base).spliterator(), false)
            .takeWhile(snapshot -> !snapshot.resetsTable())
            .flatMap(snapshot -> Stream.of(snapshot.id(), snapshot.parentId()))
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    Set<Long> retainedIds =
        History.ancestors(expired).map(Snapshot::snapshotId).collect(Collectors.toSet());
    return storeAnchors(
        expired,
        listEntries(base)
            .filter(
                entry ->
                    !retainedIds.contains(entry.anchorId) && ancestorIds.contains(entry.anchorId)),
        History.currentId(base));
  }

  /**
   * See {@link io.flusstiering.lake.LakeTable#findAncestry}. Snapshot ids are random, so they are
   * evidence.
   */
  public static Ancestry findAncestry(TableState table, LakeSnapshot commit) {
    TableMetadata metadata = table.metadata();
    Entry entry =
        findEntry(metadata, commit.user())
            .filter(last -> last.commit.id() == commit.id())
            .orElse(new Entry(VERSION, commit, 0, commit.id()));
    List<TableMetadata.MetadataLogEntry> unread = new ArrayList<>(metadata.previousFiles());
    Long id = metadata.currentSnapshot() == null ? null : metadata.currentSnapshot().snapshotId();
    // Expired ancestors are still listed in the table's previous metadata files.
    for (TableMetadata version = metadata; version != null; version = readPrevious(table, unread)) {
      while (id != null && !entry.isCommitOrAnchor(id) && version.snapshot(id) != null) {
        Snapshot snapshot = version.snapshot(id);
        if (snapshot.sequenceNumber() < entry.sequenceNumber
            || History.repeatsOurCommit(snapshot, version)) {
          return Ancestry.REFUTED;
        }
        id = snapshot.parentId();
      }
      if (id == null || entry.isCommitOrAnchor(id)) {
        return id == null ? Ancestry.REFUTED : Ancestry.CONFIRMED;
      }
    }
    // Format version 1 has no anchor, and its writers let expiry remove the evidence.
    return entry.version == 1 ? Ancestry.CONFIRMED : Ancestry.UNKNOWN;
  }

  private static @Nullable TableMetadata readPrevious(
      TableState table, List<TableMetadata.MetadataLogEntry> unread) {
    if (unread.isEmpty()) {
      return null;
    }
    try {
      return TableMetadataParser.read(table.io(), unread.remove(unread.size() - 1).file());
    } catch (NotFoundException e) {
      return readPrevious(table, unread);
    }
  }

  private static Optional<Entry> findEntry(TableMetadata metadata, String user) {
    return Optional.ofNullable(metadata.properties().get(PREFIX + user))
        .map(text -> Entry.parse(user, text, metadata));
  }

  private static Stream<Entry> listEntries(TableMetadata metadata) {
    return PropertyUtil.propertiesWithPrefix(metadata.properties(), PREFIX).entrySet().stream()
        .map(property -> Entry.parse(property.getKey(), property.getValue(), metadata));
  }

  private static TableMetadata storeAnchors(
      TableMetadata metadata, Stream<Entry> entries, long anchorId) {
    return TableMetadata.buildFrom(metadata)
        .setProperties(
            entries.collect(
                Collectors.toMap(
                    entry -> ANCHOR_PREFIX + entry.commit.user(),
                    entry -> entry.commit.id() + ":" + anchorId)))
        .build();
  }
}
