package io.flusstiering.iceberg;

import io.flusstiering.iceberg.store.TableStore;
import io.flusstiering.iceberg.table.CallingThread;
import io.flusstiering.iceberg.table.PositionDeletes;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.types.IcebergRows;
import io.flusstiering.lake.KeyRange;
import io.flusstiering.lake.LakeMerging;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.ValueSink;
import io.flusstiering.lake.WriteContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.data.DeleteLoader;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PartitionUtil;

/** Reads a keyed table for merging, with Iceberg's own readers. */
record IcebergMerging(
    TableState table, TableStore store, Function<WriteContext, LakeWriter> writers)
    implements LakeMerging {

  @Override
  public void scan(List<KeyRange> ranges, ValueSink values, RowEnd end) throws IOException {
    Schema schema = table.metadata().schema();
    DeleteLoader loader = new PositionDeletes(table);
    try (CloseableIterable<FileScanTask> tasks = plan(ranges).planFiles()) {
      for (FileScanTask task : tasks) {
        GenericDeleteFilter deletes =
            new GenericDeleteFilter(table.io(), task, schema, schema) {
              @Override
              protected DeleteLoader newDeleteLoader() {
                return loader;
              }
            };
        try (CloseableIterable<Record> rows =
            deletes.filter(open(task, deletes.requiredSchema()))) {
          for (Record row : rows) {
            IcebergRows.putFields(row, schema.columns().size(), values);
            end.reached();
          }
        }
      }
    }
  }

  @Override
  public void defaults(ValueSink values) {
    for (Types.NestedField column : table.metadata().schema().columns()) {
      Object value = GenericDataUtil.internalToGeneric(column.type(), column.writeDefault());
      IcebergRows.put(value, values);
    }
  }

  @Override
  public LakeWriter newWriter(WriteContext context) {
    return writers.apply(context);
  }

  @Override
  public void setOptions(Map<String, String> options) throws IOException {
    TableOperations now = store.reopen(table.address(), table.metadata().uuid());
    UpdateProperties update = new BaseTable(now, table.address().toString()).updateProperties();
    options.forEach(update::set);
    update.commit();
  }

  private TableScan plan(List<KeyRange> ranges) {
    TableOperations loaded = new StaticTableOperations(table.metadata(), table.io());
    TableScan scan =
        new BaseTable(loaded, table.address().toString(), report -> {})
            .newScan()
            .planWith(CallingThread.EXECUTOR);
    for (KeyRange range : ranges) {
      if (range.low() != null) {
        scan = scan.filter(Expressions.greaterThanOrEqual(range.column(), range.low()));
      }
      if (range.high() != null) {
        scan = scan.filter(Expressions.lessThanOrEqual(range.column(), range.high()));
      }
    }
    return scan;
  }

  private CloseableIterable<Record> open(FileScanTask task, Schema columns) {
    return table
        .reader(task.file())
        .project(columns)
        .idToConstant(
            PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant))
        .filter(task.residual())
        .build();
  }
}
