package io.flusstiering.iceberg;

import io.flusstiering.iceberg.store.TableStore;
import io.flusstiering.iceberg.table.History;
import io.flusstiering.lake.LakeTags;
import io.flusstiering.lake.TableAddress;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/** Iceberg's tags, which are references in the table's metadata. */
record IcebergTags(TableStore store, TableAddress address, @Nullable String uuid)
    implements LakeTags {

  /** A busy table gets a commit every second or so. */
  private static final int RETRIES = 10;

  @Override
  public List<Tag> list() throws IOException {
    TableMetadata metadata = store.reopen(address, uuid).current();
    List<Tag> tags = new ArrayList<>();
    metadata
        .refs()
        .forEach(
            (name, ref) -> {
              if (ref.isTag()) {
                Snapshot snapshot = metadata.snapshot(ref.snapshotId());
                // Format version 1 has no sequence numbers.
                long position =
                    metadata.formatVersion() == 1
                        ? snapshot.timestampMillis()
                        : snapshot.sequenceNumber();
                Instant expires =
                    ref.maxRefAgeMs() == null
                        ? null
                        : Instant.ofEpochMilli(snapshot.timestampMillis())
                            .plusMillis(ref.maxRefAgeMs());
                tags.add(new Tag(name, History.describe(snapshot), position, expires));
              }
            });
    return tags;
  }

  @Override
  public boolean create(String name, long snapshotId, @Nullable Duration retained)
      throws IOException {
    AtomicBoolean free = new AtomicBoolean();
    change(
        base -> {
          free.set(base.ref(name) == null);
          if (!free.get()) {
            return base;
          }
          Snapshot snapshot =
              Objects.requireNonNull(base.snapshot(snapshotId), "The snapshot has just expired");
          SnapshotRef.Builder ref = SnapshotRef.tagBuilder(snapshotId);
          if (retained != null) {
            // Iceberg counts a tag's age from its snapshot's commit.
            ref.maxRefAgeMs(
                Math.max(0, System.currentTimeMillis() - snapshot.timestampMillis())
                    + retained.toMillis());
          }
          return TableMetadata.buildFrom(base).setRef(name, ref.build()).build();
        });
    return free.get();
  }

  @Override
  public void delete(String name) throws IOException {
    change(
        base ->
            base.ref(name) != null && base.ref(name).isTag()
                ? TableMetadata.buildFrom(base).removeRef(name).build()
                : base);
  }

  private void change(UnaryOperator<TableMetadata> change) throws IOException {
    Tasks.foreach(address)
        .retry(RETRIES)
        .exponentialBackoff(20, 1_000, 30_000, 2.0)
        .onlyRetryOn(CommitFailedException.class)
        .run(
            unused -> {
              TableOperations operations = store.reopen(address, uuid);
              TableMetadata base = operations.current();
              TableMetadata changed = change.apply(base);
              if (!changed.refs().equals(base.refs())) {
                operations.commit(base, changed);
              }
            },
            IOException.class);
  }
}
