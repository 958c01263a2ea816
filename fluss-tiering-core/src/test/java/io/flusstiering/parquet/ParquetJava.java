package io.flusstiering.parquet;

import io.flusstiering.testing.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.JulianFields;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeChecks;
import org.apache.fluss.types.RowType;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Reads files with parquet-java, checksums verified, into what {@link Values} gives. */
final class ParquetJava {
  private static final Configuration HADOOP = new Configuration(false);

  private ParquetJava() {}

  static ParquetFileReader open(Path file, FilterCompat.Filter filter) throws IOException {
    return ParquetFileReader.open(
        new LocalInputFile(file),
        HadoopReadOptions.builder(HADOOP)
            .usePageChecksumVerification(true)
            .withRecordFilter(filter)
            .build());
  }

  static List<Object> rows(Path file, RowType type) throws IOException {
    return groups(file, FilterCompat.NOOP).stream().map(group -> row(type, group)).toList();
  }

  /** All rows of the row groups and pages that a filter cannot rule out. */
  static List<Group> groups(Path file, FilterCompat.Filter filter) throws IOException {
    List<Group> groups = new ArrayList<>();
    try (ParquetFileReader reader = open(file, filter)) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (PageReadStore pages; (pages = reader.readNextFilteredRowGroup()) != null; ) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          groups.add(records.read());
        }
      }
    }
    return groups;
  }

  private static Object row(DataType type, Group group) {
    List<Object> values = new ArrayList<>();
    for (DataType field : type.getChildren()) {
      values.add(value(field, group, values.size()));
    }
    return values;
  }

  private static Object value(DataType type, Group group, int i) {
    if (group.getFieldRepetitionCount(i) == 0) {
      return null;
    }
    if (group.getType().getType(i).isPrimitive()) {
      return primitive(type, group.getType().getType(i).asPrimitiveType(), group, i);
    }
    Group inner = group.getGroup(i, 0);
    if (type instanceof RowType) {
      return row(type, inner);
    }
    List<DataType> children = type.getChildren();
    List<Object> list = new ArrayList<>();
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int k = 0; k < inner.getFieldRepetitionCount(0); k++) {
      Group entry = inner.getGroup(0, k);
      list.add(value(children.get(0), entry, 0));
      if (children.size() == 2) {
        map.put(list.get(k), value(children.get(1), entry, 1));
      }
    }
    return children.size() == 2 ? map : list;
  }

  private static Object primitive(DataType type, PrimitiveType stored, Group group, int i) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    long number =
        switch (physical) {
          case INT32 -> group.getInteger(i, 0);
          case INT64 -> group.getLong(i, 0);
          default -> 0;
        };
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> group.getBoolean(i, 0);
      case TINYINT -> BigInteger.valueOf(number).byteValueExact();
      case SMALLINT -> BigInteger.valueOf(number).shortValueExact();
      case INTEGER -> Math.toIntExact(number);
      case BIGINT -> number;
      case FLOAT ->
          physical == PrimitiveTypeName.FLOAT
              ? group.getFloat(i, 0)
              : (float) group.getDouble(i, 0);
      case DOUBLE -> group.getDouble(i, 0);
      case CHAR, STRING -> group.getString(i, 0);
      case BINARY, BYTES -> ByteBuffer.wrap(group.getBinary(i, 0).getBytes());
      case DECIMAL ->
          new BigDecimal(
              physical == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                  ? new BigInteger(group.getBinary(i, 0).getBytes())
                  : BigInteger.valueOf(number),
              DataTypeChecks.getScale(type));
      case DATE -> LocalDate.ofEpochDay(number);
      case TIME_WITHOUT_TIME_ZONE ->
          LocalTime.ofNanoOfDay(number * (physical == PrimitiveTypeName.INT32 ? 1_000_000 : 1_000));
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          LocalDateTime.ofInstant(instant(stored, group, i), ZoneOffset.UTC);
      default -> instant(stored, group, i);
    };
  }

  private static Instant instant(PrimitiveType stored, Group group, int i) {
    if (stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation timestamp) {
      return Instant.EPOCH.plus(
          group.getLong(i, 0), ChronoUnit.valueOf(timestamp.getUnit().name()));
    }
    ByteBuffer int96 = group.getInt96(i, 0).toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    LocalTime time = LocalTime.ofNanoOfDay(int96.getLong());
    LocalDate day = LocalDate.EPOCH.with(JulianFields.JULIAN_DAY, int96.getInt());
    return day.atTime(time).toInstant(ZoneOffset.UTC);
  }
}
