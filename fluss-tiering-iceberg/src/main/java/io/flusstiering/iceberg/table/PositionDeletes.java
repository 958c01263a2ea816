package io.flusstiering.iceberg.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.roaringbitmap.RoaringBitmap;

/** Loads the deleted positions of data files. A delete file that several share is read once. */
public final class PositionDeletes extends BaseDeleteLoader {
  private final TableState table;
  private final Map<String, Object> loaded = new HashMap<>();

  public PositionDeletes(TableState table) {
    super(
        file -> table.io().newInputFile(file.location(), file.fileSizeInBytes()),
        CallingThread.EXECUTOR);
    this.table = table;
  }

  public PositionDeleteIndex of(DataFile file) {
    try {
      return loadPositionDeletes(table.liveFiles().positionDeletesOf(file), file.location());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rows of a data file that these files delete by position. */
  public RoaringBitmap rows(List<DeleteFile> files, String location) {
    RoaringBitmap rows = new RoaringBitmap();
    List<DeleteFile> byPosition =
        files.stream().filter(file -> file.content() == FileContent.POSITION_DELETES).toList();
    loadPositionDeletes(byPosition, location).forEach(row -> rows.add(Math.toIntExact(row)));
    return rows;
  }

  @Override
  protected boolean canCache(long size) {
    return true;
  }

  @Override
  @SuppressWarnings("unchecked") // A key always stands for the same kind of value.
  protected <V> V getOrLoad(String key, Supplier<V> value, long size) {
    return (V) loaded.computeIfAbsent(key, unused -> value.get());
  }
}
