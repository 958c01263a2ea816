package io.flusstiering.iceberg.write;

import static java.util.Objects.requireNonNull;

import io.flusstiering.arrow.RowBatcher;
import io.flusstiering.iceberg.table.Partition;
import io.flusstiering.iceberg.table.PositionDeletes;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.types.IcebergTypes;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.write.BatchSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.BinaryString;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.types.Comparators;
import org.roaringbitmap.RoaringBitmap;

/** Writes a round's deletes: position delete files on format 2, deletion vectors on format 3. */
public final class DeleteWriter {
  private static final RowType PATH_AND_POSITION =
      IcebergTypes.toFluss(DeleteSchemaUtil.pathPosSchema().asStruct());

  private final TableState table;
  private final BufferAllocator allocator;
  private final NewFiles files;
  private final List<DeleteFile> replaced = new ArrayList<>();

  DeleteWriter(TableState table, WriteContext context, NewFiles files) {
    this(table, context.allocator(), files);
  }

  public DeleteWriter(TableState table, BufferAllocator allocator, NewFiles files) {
    this.table = table;
    this.allocator = allocator;
    this.files = files;
  }

  /**
   * Also removes from {@code written} the files whose rows the round has all replaced or deleted.
   */
  Deletes write(RowIndex index, List<DataFile> written) throws IOException {
    Set<String> fresh = written.stream().map(DataFile::location).collect(Collectors.toSet());
    Map<DataFile, RoaringBitmap> ofNewRows = byLocation();
    Map<DataFile, RoaringBitmap> ofOlderRows = byLocation();
    List<DataFile> emptied = new ArrayList<>();
    index
        .deletedRows()
        .forEach(
            (file, rows) -> {
              if (fresh.contains(file.location())) {
                if (rows.getLongCardinality() == file.recordCount()) {
                  written.removeIf(own -> own.location().equals(file.location()));
                } else {
                  ofNewRows.put(file, rows);
                }
              } else if (index.areLast(file, rows)) {
                emptied.add(file);
              } else {
                ofOlderRows.put(file, rows);
              }
            });
    return new Deletes(
        write(ofNewRows),
        write(ofOlderRows),
        replaced,
        ofOlderRows.keySet().stream().map(DataFile::location).toList(),
        emptied);
  }

  /**
   * Writes the deletes of these rows.
   *
   * @param deleted sorted {@link #byLocation}
   */
  public List<DeleteFile> write(Map<DataFile, RoaringBitmap> deleted) throws IOException {
    return table.metadata().formatVersion() >= 3 ? writeVectors(deleted) : writeFiles(deleted);
  }

  /** The delete files whose content the written ones include. */
  public List<DeleteFile> replaced() {
    return replaced;
  }

  public static boolean writesOneForEachFile(TableState table) {
    return table
        .metadata()
        .property(TableProperties.DELETE_GRANULARITY, "")
        .equalsIgnoreCase("file");
  }

  public static Map<DataFile, RoaringBitmap> byLocation() {
    return new TreeMap<>(Comparator.comparing(DataFile::location, Comparators.charSequences()));
  }

  /** A data file has one vector, so the new one takes in what was deleted before. */
  @SuppressWarnings("deprecation") // The other constructor names the file, out of our sight.
  private List<DeleteFile> writeVectors(Map<DataFile, RoaringBitmap> deleted) throws IOException {
    PositionDeletes earlier = new PositionDeletes(table);
    Map<String, DataFile> byLocation = new HashMap<>();
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            files::deletionVectors,
            location -> earlier.of(requireNonNull(byLocation.get(location))));
    try (writer) {
      deleted.forEach(
          (file, rows) -> {
            String location = file.location();
            PartitionSpec spec = table.metadata().spec(file.specId());
            byLocation.put(location, file);
            rows.forEach(
                (int row) ->
                    writer.delete(location, Integer.toUnsignedLong(row), spec, file.partition()));
          });
    }
    replaced.addAll(writer.result().rewrittenDeleteFiles());
    return writer.result().deleteFiles();
  }

  private List<DeleteFile> writeFiles(Map<DataFile, RoaringBitmap> deleted) throws IOException {
    boolean fileEach = writesOneForEachFile(table);
    Map<Object, List<DataFile>> groups = new LinkedHashMap<>();
    for (DataFile file : deleted.keySet()) {
      groups
          .computeIfAbsent(fileEach ? file : Partition.of(file), unused -> new ArrayList<>())
          .add(file);
    }
    List<DeleteFile> written = new ArrayList<>();
    for (List<DataFile> group : groups.values()) {
      String only = group.size() == 1 ? group.get(0).location() : null;
      for (FileMetadata.Builder file : writeGroup(group, deleted)) {
        written.add(file.withReferencedDataFile(only).build());
      }
    }
    return written;
  }

  private List<FileMetadata.Builder> writeGroup(
      List<DataFile> group, Map<DataFile, RoaringBitmap> deleted) throws IOException {
    try (RowBatcher batch = new RowBatcher(PATH_AND_POSITION, allocator);
        BatchSink<FileMetadata.Builder> sink =
            files.positionDeletes(PATH_AND_POSITION, Partition.of(group.get(0)))) {
      GenericRow delete = new GenericRow(2);
      for (DataFile file : group) {
        delete.setField(0, BinaryString.fromString(file.location()));
        for (int row : requireNonNull(deleted.get(file))) {
          if (batch.isFull()) {
            sink.write(batch.batch());
            batch.clear();
          }
          delete.setField(1, Integer.toUnsignedLong(row));
          batch.add(ChangeType.APPEND_ONLY, delete);
        }
      }
      sink.write(batch.batch());
      return sink.finish();
    }
  }
}
