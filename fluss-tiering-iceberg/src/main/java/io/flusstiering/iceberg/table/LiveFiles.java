package io.flusstiering.iceberg.table;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/** The files of a table's current snapshot, arranged for the questions that keyed writers ask. */
public final class LiveFiles {
  private record Grouping(int specId, Set<Integer> positions) {}

  private final long snapshotId;
  private final Set<Long> ancestors = new HashSet<>();
  private final Set<String> locations = new HashSet<>();
  private final Map<String, DataFile> data = new LinkedHashMap<>();
  private final Map<String, List<DeleteFile>> deletesByFile = new HashMap<>();
  private final Map<Partition, List<DeleteFile>> deletesByPartition = new HashMap<>();
  private final Map<Grouping, Map<List<@Nullable Object>, List<DataFile>>> groups =
      new ConcurrentHashMap<>();
  private long lastEqualityDelete = -1;

  /** Of a table without a snapshot. */
  LiveFiles() {
    snapshotId = History.NO_SNAPSHOT;
    ancestors.add(snapshotId);
  }

  LiveFiles(TableMetadata metadata, FileIO io, Manifests manifests) throws IOException {
    snapshotId = History.currentId(metadata);
    ancestors.add(snapshotId);
    ancestors.add(History.NO_SNAPSHOT);
    History.ancestors(metadata)
        .map(Snapshot::parentId)
        .filter(Objects::nonNull)
        .forEach(ancestors::add);
    for (ContentFile<?> file : manifests.liveFiles(metadata, io)) {
      locations.add(file.location());
      if (file.content() == FileContent.DATA) {
        data.put(file.location(), (DataFile) file);
      } else if (file.content() == FileContent.POSITION_DELETES) {
        add((DeleteFile) file);
      } else {
        lastEqualityDelete = Math.max(lastEqualityDelete, file.dataSequenceNumber());
      }
    }
  }

  private void add(DeleteFile deletes) {
    String referenced = ContentFileUtil.referencedDataFileLocation(deletes);
    if (referenced == null) {
      deletesByPartition
          .computeIfAbsent(Partition.of(deletes), unused -> new ArrayList<>())
          .add(deletes);
    } else {
      deletesByFile.computeIfAbsent(referenced, unused -> new ArrayList<>()).add(deletes);
    }
  }

  public long snapshotId() {
    return snapshotId;
  }

  /** False also if too much history has expired to tell. */
  public boolean descendsFrom(long id) {
    return ancestors.contains(id);
  }

  public boolean contains(String location) {
    return locations.contains(location);
  }

  public @Nullable DataFile dataFile(String location) {
    return data.get(location);
  }

  /** The data files that snapshots from {@code sequenceNumber} on have added. */
  public List<DataFile> getDataFilesSince(long sequenceNumber) {
    return data.values().stream()
        .filter(file -> file.fileSequenceNumber() >= sequenceNumber)
        .toList();
  }

  /** The data files of a spec whose partition has these values at these positions. */
  public List<DataFile> dataFiles(int specId, Map<Integer, @Nullable Object> values) {
    return groups
        .computeIfAbsent(new Grouping(specId, values.keySet()), this::group)
        .getOrDefault(new ArrayList<>(values.values()), List.of());
  }

  private Map<List<@Nullable Object>, List<DataFile>> group(Grouping by) {
    return data.values().stream()
        .filter(file -> file.specId() == by.specId())
        .collect(
            Collectors.groupingBy(
                file ->
                    by.positions().stream()
                        .map(i -> file.partition().get(i, Object.class))
                        .toList()));
  }

  /** The highest sequence number of an equality delete file, or -1. */
  public long lastEqualityDelete() {
    return lastEqualityDelete;
  }

  public List<DeleteFile> vectorsOf(String location) {
    return deletesByFile.getOrDefault(location, List.of()).stream()
        .filter(ContentFileUtil::isDV)
        .toList();
  }

  public List<DeleteFile> positionDeletesOf(DataFile file) {
    List<DeleteFile> own = deletesByFile.getOrDefault(file.location(), List.of());
    List<DeleteFile> vector = vectorsOf(file.location());
    if (!vector.isEmpty() || !contains(file.location())) {
      return vector;
    }
    return Stream.concat(
            own.stream(), deletesByPartition.getOrDefault(Partition.of(file), List.of()).stream())
        .filter(deletes -> deletes.dataSequenceNumber() >= file.dataSequenceNumber())
        .toList();
  }
}
