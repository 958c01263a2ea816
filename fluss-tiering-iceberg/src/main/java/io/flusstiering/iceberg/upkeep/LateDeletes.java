package io.flusstiering.iceberg.upkeep;

import io.flusstiering.iceberg.table.PositionDeletes;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.write.DeleteWriter;
import io.flusstiering.iceberg.write.Deletes;
import io.flusstiering.iceberg.write.NewFiles;
import io.flusstiering.lake.FileStamp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/** Position deletes that no writer made: those that follow their rows, or replace several files. */
final class LateDeletes {
  private final TableState table;
  private final Map<String, DataFile> files = new HashMap<>();
  private final Map<String, RoaringBitmap> rows = new HashMap<>();

  LateDeletes(TableState table) {
    this.table = table;
  }

  void add(DataFile file, RoaringBitmap positions) {
    if (!positions.isEmpty()) {
      files.put(file.location(), file);
      rows.computeIfAbsent(file.location(), unused -> new RoaringBitmap()).or(positions);
    }
  }

  /** Takes out the files that would have no row left. They should leave the table instead. */
  List<DataFile> takeEmptied() throws IOException {
    PositionDeletes earlier = new PositionDeletes(table);
    List<DataFile> emptied = new ArrayList<>();
    for (DataFile file : List.copyOf(files.values())) {
      RoaringBitmap dead = earlier.rows(table.liveFiles().positionDeletesOf(file), file.location());
      dead.or(rowsOf(file));
      if (dead.getLongCardinality() >= file.recordCount()) {
        emptied.add(files.remove(file.location()));
      }
    }
    return emptied;
  }

  /**
   * @param created gains the new files' locations
   */
  Deletes write(FileStamp stamp, List<String> created) throws IOException {
    List<DeleteFile> written = new ArrayList<>();
    List<DeleteFile> replaced = new ArrayList<>();
    try (BufferAllocator allocator = new RootAllocator()) {
      for (List<DataFile> ofWriter : PartitionWork.by(files.values(), NewFiles::writerOf)) {
        String prefix = NewFiles.writerOf(ofWriter.get(0)) + stamp.text();
        DeleteWriter writer =
            new DeleteWriter(table, allocator, new NewFiles(table, prefix, created));
        Map<DataFile, RoaringBitmap> deleted = DeleteWriter.byLocation();
        ofWriter.forEach(file -> deleted.put(file, rowsOf(file)));
        written.addAll(writer.write(deleted));
        replaced.addAll(writer.replaced());
      }
    }
    return new Deletes(List.of(), written, replaced, List.copyOf(files.keySet()), List.of());
  }

  private RoaringBitmap rowsOf(DataFile file) {
    return rows.getOrDefault(file.location(), new RoaringBitmap());
  }
}
