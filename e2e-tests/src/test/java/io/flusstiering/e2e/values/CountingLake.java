package io.flusstiering.e2e.values;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.RecordBatchWriter;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.lake.WriteContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.RowType;

/** A lake of one table, which only counts how the rows of each bucket reach its writers. */
public final class CountingLake implements Lake, LakeTable {
  static final Map<Integer, Integer> IN_BATCHES = new ConcurrentHashMap<>();
  static final Map<Integer, Integer> AS_ROWS = new ConcurrentHashMap<>();
  static final List<LakeSnapshot> HISTORY = new CopyOnWriteArrayList<>();

  private final boolean writersTakeBatches;

  /** Leaves the capability at its default. */
  public static class Silent implements LakeTieringFactory {
    @Override
    public String format() {
      return "silent";
    }

    @Override
    public Lake open(Map<String, String> options, Addressing addressing) {
      return new CountingLake(options.get("writer").equals("batches"));
    }
  }

  public static final class Declaring extends Silent {
    @Override
    public String format() {
      return "declaring";
    }

    @Override
    public boolean supportsRecordBatchWrite(LakeTable table) {
      return true;
    }
  }

  private CountingLake(boolean writersTakeBatches) {
    this.writersTakeBatches = writersTakeBatches;
  }

  static void reset() {
    IN_BATCHES.clear();
    AS_ROWS.clear();
    HISTORY.clear();
  }

  @Override
  public Optional<LakeTable> load(TableAddress address) {
    return Optional.of(this);
  }

  @Override
  public byte[] draft(TableAddress address, TableDefinition definition) {
    throw new UnsupportedOperationException("The table exists");
  }

  @Override
  public LakeTable openDraft(byte[] draft) {
    throw new UnsupportedOperationException("The table exists");
  }

  @Override
  public String id() {
    return "counting";
  }

  @Override
  public RowType columns() {
    return Tables.idAndName(false).getRowType();
  }

  @Override
  public List<String> primaryKey() {
    return List.of();
  }

  @Override
  public Map<String, String> options() {
    return Map.of();
  }

  @Override
  public Iterable<LakeSnapshot> history() {
    return HISTORY;
  }

  @Override
  public Optional<LakeSnapshot> lastCommitOf(String user) {
    return Optional.empty();
  }

  @Override
  public LakeWriter newWriter(WriteContext context) {
    return writersTakeBatches ? new BatchWriter(context.bucket()) : new RowWriter(context.bucket());
  }

  @Override
  public long commit(Commit commit) {
    commit.fence().check(HISTORY);
    long id = HISTORY.size() + 1L;
    HISTORY.add(
        0, new LakeSnapshot(id, id == 1 ? null : id - 1, commit.user(), true, commit.properties()));
    return id;
  }

  @Override
  public void discard(List<byte[]> results) {}

  @Override
  public void addColumns(List<DataField> columns) {
    throw new UnsupportedOperationException("The columns are fixed");
  }

  @Override
  public void close() {}

  private static class RowWriter implements LakeWriter {
    final int bucket;

    RowWriter(int bucket) {
      this.bucket = bucket;
    }

    @Override
    public void write(ChangeType change, InternalRow row) {
      AS_ROWS.merge(bucket, 1, Integer::sum);
    }

    @Override
    public byte[] finish() {
      return new byte[0];
    }

    @Override
    public void close() {}
  }

  private static final class BatchWriter extends RowWriter implements RecordBatchWriter {
    BatchWriter(int bucket) {
      super(bucket);
    }

    @Override
    public void write(RecordBatch batch) {
      IN_BATCHES.merge(bucket, batch.size(), Integer::sum);
    }
  }
}
