package io.flusstiering.iceberg.upkeep;

import io.flusstiering.iceberg.table.FileSettings;
import io.flusstiering.iceberg.table.Partition;
import io.flusstiering.iceberg.table.PositionDeletes;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.types.RecordColumns;
import io.flusstiering.iceberg.write.NewFiles;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.write.BatchSink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.PartitionUtil;
import org.roaringbitmap.RoaringBitmap;

/** Copies the live rows of some files of one partition into one file, in the same order. */
final class Rewriter implements AutoCloseable {
  /** What the encoder may hold before it ends a row group. */
  private static final long MEMORY = 32 << 20;

  private final TableState table;
  private final BufferAllocator allocator;
  private final TableUpkeep.Pace pace;
  private final FileSettings.Layout layout;
  private final PositionDeletes positionDeletes;
  private final EqualityDeletes equalityDeletes;

  Rewriter(TableState table, BufferAllocator allocator, Path tempDirectory, TableUpkeep.Pace pace)
      throws IOException {
    this.pace = pace;
    this.table = table;
    this.allocator = allocator;
    layout = table.settings().rewrittenRows();
    positionDeletes = new PositionDeletes(table);
    equalityDeletes = new EqualityDeletes(layout.schema(), tempDirectory);
  }

  /** Must be told once of all the files that will be rewritten. */
  void prepare(List<List<FileScanTask>> groups) throws IOException {
    DeleteFileSet files = DeleteFileSet.create();
    groups.stream()
        .flatMap(List::stream)
        .flatMap(task -> task.deletes().stream())
        .filter(deletes -> deletes.content() == FileContent.EQUALITY_DELETES)
        .forEach(files::add);
    equalityDeletes.load(new ArrayList<>(files), table.io());
  }

  /** Returns where the rows of each file went. */
  Map<FileScanTask, Moves.Move> rewrite(List<FileScanTask> group, NewFiles files)
      throws IOException {
    Map<FileScanTask, RoaringBitmap> dropped = new LinkedHashMap<>();
    List<DataFile> written;
    try (RecordColumns columns = new RecordColumns(layout.schema().asStruct(), allocator);
        BatchSink<DataFile> sink = files.oneFile(layout, Partition.of(group.get(0).file()))) {
      for (FileScanTask task : group) {
        dropped.put(task, copy(task, columns, sink));
      }
      write(columns, sink);
      written = sink.finish();
    }
    Map<FileScanTask, Moves.Move> moves = new LinkedHashMap<>();
    long position = 0;
    for (Map.Entry<FileScanTask, RoaringBitmap> source : dropped.entrySet()) {
      DataFile to = written.isEmpty() ? null : written.get(0);
      moves.put(source.getKey(), new Moves.Move(source.getValue(), to, Math.toIntExact(position)));
      position += source.getKey().file().recordCount() - source.getValue().getLongCardinality();
    }
    if (position != written.stream().mapToLong(DataFile::recordCount).sum()) {
      throw new IOException("The files do not hold as many rows as their manifests say");
    }
    return moves;
  }

  /** Returns the positions of the rows that it left out. */
  private RoaringBitmap copy(FileScanTask task, RecordColumns columns, BatchSink<DataFile> sink)
      throws IOException {
    List<DeleteFile> deletes = task.deletes();
    RoaringBitmap dropped = positionDeletes.rows(deletes, task.file().location());
    long sequenceNumber = task.file().dataSequenceNumber();
    int position = 0;
    try (CloseableIterable<Record> records = open(task)) {
      for (Record record : records) {
        if (dropped.contains(position) || equalityDeletes.removes(record, sequenceNumber)) {
          dropped.add(position);
        } else {
          columns.add(record);
          if (columns.isFull()) {
            write(columns, sink);
          }
        }
        position++;
      }
    }
    dropped.remove(position, 1L << Integer.SIZE);
    return dropped;
  }

  private void write(RecordColumns columns, BatchSink<DataFile> sink) throws IOException {
    pace.giveWay();
    if (columns.batch().size() > 0) {
      sink.write(columns.batch());
      columns.clear();
    }
    // Iceberg's own writers could give memory back only by ending the file.
    if (layout.encoder() != null && sink.memory() > MEMORY) {
      sink.flush();
    }
  }

  private CloseableIterable<Record> open(FileScanTask task) {
    // The constants hold identity partitions, and what rows inherit their lineage from.
    return table
        .reader(task.file())
        .project(layout.schema())
        .idToConstant(PartitionUtil.constantsMap(task, GenericDataUtil::internalToGeneric))
        .build();
  }

  @Override
  public void close() {
    equalityDeletes.close();
  }
}
