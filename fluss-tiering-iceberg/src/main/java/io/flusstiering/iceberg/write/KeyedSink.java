package io.flusstiering.iceberg.write;

import static java.util.Objects.requireNonNull;

import io.flusstiering.arrow.ColumnCopier;
import io.flusstiering.arrow.KeyEncoder;
import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.iceberg.table.Partition;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.types.IcebergTypes;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.write.BatchSink;
import io.flusstiering.write.ChangeBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.fluss.record.ChangeType;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** Writes the new row of each key, and deletes by position the row that it replaces. */
final class KeyedSink implements ChangeBuffer.Runs<DataFile> {
  private static final byte DELETE = ChangeType.DELETE.toByteValue();

  /** The places that the rows of one partition take in the index, in the order of its files. */
  private static final class Places {
    final long first;
    long next;

    Places(long first) {
      this.first = first;
      next = first;
    }
  }

  private final TableState table;
  private final WriteContext context;
  private final RowIndexes indexes;
  private final Partitioner partitioner;
  private final BatchSink<DataFile> rows;
  private final NewFiles files;
  private final KeyEncoder key;
  private final int[] keyColumns;
  private final ColumnCopier withoutDeletes;
  private final Map<Partition, Places> places = new HashMap<>();
  private @Nullable RowIndex borrowed;
  private @Nullable Deletes deletes;

  KeyedSink(
      TableState table,
      WriteContext context,
      RowIndexes indexes,
      KeyScope scope,
      Partitioner partitioner,
      BatchSink<DataFile> rows,
      NewFiles files)
      throws IOException {
    this.indexes = indexes;
    this.table = table;
    this.context = context;
    this.partitioner = partitioner;
    this.rows = rows;
    this.files = files;
    borrowed = indexes.borrow(table, scope, context);
    key =
        new KeyEncoder(
            context.rowType(),
            table.primaryKey(),
            IcebergTypes.toFluss(table.keySchema().asStruct()));
    keyColumns = table.primaryKey().stream().mapToInt(context.rowType()::getFieldIndex).toArray();
    withoutDeletes = new ColumnCopier(context.rowType(), context.allocator());
  }

  @Override
  public void write(RecordBatch batch) throws IOException {
    RowIndex index = requireNonNull(borrowed);
    byte[] changes = requireNonNull(batch.changes());
    int[] kept = new int[batch.size()];
    Utf8Keys.check(batch, keyColumns);
    int count = 0;
    Partition partition = null;
    Places place = null;
    for (int row = batch.from(); row < batch.to(); row++) {
      key.encode(batch.columns(), row);
      if (changes[row] == DELETE) {
        index.delete(key);
        continue;
      }
      Partition next = partitioner.route(batch, row);
      if (place == null || !next.equals(partition)) {
        partition = next;
        place = places.computeIfAbsent(next, unused -> new Places(index.newPlaces()));
      }
      index.replace(key, place.next++);
      kept[count++] = row;
    }
    if (count == batch.size()) {
      rows.write(batch);
    } else if (count > 0) {
      withoutDeletes.clear();
      withoutDeletes.gather(batch.columns(), kept, 0, count);
      rows.write(new RecordBatch(withoutDeletes.columns(), null, 0, count));
    }
  }

  @Override
  public void endRun() {
    withoutDeletes.release();
  }

  @Override
  public long memory() {
    return rows.memory();
  }

  @Override
  public void flush() throws IOException {
    rows.flush();
  }

  @Override
  public List<DataFile> finish() throws IOException {
    RowIndex index = requireNonNull(borrowed);
    List<DataFile> written = new ArrayList<>(rows.finish());
    places.values().forEach(place -> place.next = place.first);
    for (DataFile file : written) {
      Places place = requireNonNull(places.get(Partition.of(file)));
      index.register(place.next, file);
      place.next += file.recordCount();
    }
    List<String> unused =
        written.stream().map(DataFile::location).collect(Collectors.toCollection(ArrayList::new));
    Deletes finished = new DeleteWriter(table, context, files).write(index, written);
    unused.removeAll(written.stream().map(DataFile::location).collect(Collectors.toSet()));
    files.delete(unused);
    deletes = finished;
    giveBack(
        Stream.of(written, finished.ofNewRows(), finished.ofOlderRows())
            .flatMap(List::stream)
            .map(file -> file.location())
            .toList());
    return written;
  }

  /** Known once this sink has finished. */
  Deletes deletes() {
    return requireNonNull(deletes);
  }

  @Override
  public void close() throws IOException {
    try (rows;
        withoutDeletes) {
      giveBack(List.of());
    }
  }

  private void giveBack(List<String> writtenFiles) {
    RowIndex index = borrowed;
    borrowed = null;
    if (index != null) {
      index.endRound(writtenFiles);
      indexes.giveBack(index);
    }
  }
}
