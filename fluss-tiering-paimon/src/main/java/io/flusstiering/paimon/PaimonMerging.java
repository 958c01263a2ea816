package io.flusstiering.paimon;

import io.flusstiering.lake.KeyRange;
import io.flusstiering.lake.LakeMerging;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.ValueSink;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.paimon.store.TableHome;
import io.flusstiering.paimon.types.PaimonRows;
import io.flusstiering.paimon.write.PaimonsOwnWriter;
import io.flusstiering.paimon.write.Placement;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.InnerTableRead;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.snapshot.SnapshotReader;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.utils.DefaultValueUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a keyed table for merging, with Paimon's own reader.
 *
 * @param loaded gives the same table as it would be with another schema
 */
record PaimonMerging(
    TableHome home,
    FileStoreTable table,
    @Nullable Snapshot current,
    Function<FileStoreTable, LakeTable> loaded)
    implements LakeMerging {
  private static final Pattern PLAIN_NAME = Pattern.compile("\\w+");

  @Override
  public boolean combinesRows() {
    return table.coreOptions().mergeEngine() != CoreOptions.MergeEngine.DEDUPLICATE;
  }

  @Override
  public boolean hasOwnRules() {
    return new MergeEngineRules(table).hasOwnRules();
  }

  @Override
  public boolean requiresBeforeImages() {
    return new MergeEngineRules(table).requiresBeforeImages();
  }

  @Override
  public Optional<String> findRetractionError() {
    return new MergeEngineRules(table).findRetractionError();
  }

  @Override
  public boolean recordsChangelog() {
    return table.coreOptions().changelogProducer() == CoreOptions.ChangelogProducer.INPUT;
  }

  @Override
  public boolean compactsForChangelog() {
    return table.coreOptions().changelogProducer() != CoreOptions.ChangelogProducer.NONE
        && !recordsChangelog();
  }

  /** The snapshot reader, unlike a batch scan, takes level 0 of a deletion-vector table too. */
  @Override
  public void scan(List<KeyRange> ranges, ValueSink values, RowEnd end) throws IOException {
    if (current == null) {
      return;
    }
    SnapshotReader files = table.newSnapshotReader().withSnapshot(current);
    InnerTableRead read = table.newRead();
    List<Predicate> bounds = predicates(ranges);
    if (!bounds.isEmpty()) {
      files.withFilter(PredicateBuilder.and(bounds));
      // Parquet's and ORC's filters parse a column name as a path, and then find no row.
      if (ranges.stream().allMatch(range -> PLAIN_NAME.matcher(range.column()).matches())) {
        read.withFilter(PredicateBuilder.and(bounds));
      }
    }
    PaimonRows rows = new PaimonRows(table.rowType(), values);
    for (Split split : files.read().splits()) {
      try (RecordReader<InternalRow> reader = read.createReader(split)) {
        for (var batch = reader.readBatch(); batch != null; batch = reader.readBatch()) {
          for (InternalRow row = batch.next(); row != null; row = batch.next()) {
            rows.put(row);
            end.reached();
          }
          batch.releaseBatch();
        }
      }
    }
  }

  @Override
  public void defaults(ValueSink values) {
    List<DataField> fields = table.rowType().getFields();
    GenericRow row = new GenericRow(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      DataField field = fields.get(i);
      if (field.defaultValue() != null) {
        row.setField(i, DefaultValueUtils.convertDefaultValue(field.type(), field.defaultValue()));
      }
    }
    new PaimonRows(table.rowType(), values).put(row);
  }

  @Override
  public LakeWriter newWriter(WriteContext context) throws IOException {
    return loaded.apply(copyWithoutDefaults()).newWriter(context);
  }

  /**
   * A table that combines rows gets its defaults from Paimon's writer, as it does from Paimon's
   * sink.
   */
  @Override
  public LakeWriter newRetractingWriter(WriteContext context) {
    Placement.requireKnownBuckets(home, table.schema());
    FileStoreTable target = combinesRows() ? table : copyWithoutDefaults();
    return new PaimonsOwnWriter(
        target, context, new Placement(target, context), PaimonsOwnWriter.Mode.ALL_CHANGES);
  }

  private FileStoreTable copyWithoutDefaults() {
    TableSchema schema = table.schema();
    TableSchema withoutDefaults =
        new TableSchema(
            schema.version(),
            schema.id(),
            schema.fields().stream().map(field -> field.newDefaultValue(null)).toList(),
            schema.highestFieldId(),
            schema.partitionKeys(),
            schema.primaryKeys(),
            schema.options(),
            schema.comment(),
            schema.timeMillis());
    return table.copy(withoutDefaults);
  }

  @Override
  public void setOptions(Map<String, String> options) throws IOException {
    home.alter(
        options.entrySet().stream()
            .map(option -> SchemaChange.setOption(option.getKey(), option.getValue()))
            .toList());
  }

  private List<Predicate> predicates(List<KeyRange> ranges) {
    PredicateBuilder builder = new PredicateBuilder(table.rowType());
    List<Predicate> bounds = new ArrayList<>();
    for (KeyRange range : ranges) {
      int column = builder.indexOf(range.column());
      DataType type = table.rowType().getTypeAt(column);
      if (range.low() != null) {
        bounds.add(builder.greaterOrEqual(column, literal(range.low(), type)));
      }
      if (range.high() != null) {
        bounds.add(builder.lessOrEqual(column, literal(range.high(), type)));
      }
    }
    return bounds;
  }

  private static Object literal(Object bound, DataType type) {
    return switch (type.getTypeRoot()) {
      case TINYINT -> Byte.valueOf(((Long) bound).byteValue());
      case SMALLINT -> Short.valueOf(((Long) bound).shortValue());
      case INTEGER, DATE -> Integer.valueOf(((Long) bound).intValue());
      case CHAR, VARCHAR -> BinaryString.fromString((String) bound);
      default -> bound;
    };
  }
}
