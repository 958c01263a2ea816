package io.flusstiering.iceberg.table;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.parquet.ParquetOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** How a table's properties want its files written. */
public final class FileSettings {
  private final TableMetadata metadata;
  private final FileFormat format;
  private final long targetLength;
  private final LocationProvider locations;
  private final Layout rows;
  private final Layout deletes;

  /**
   * What one kind of file holds.
   *
   * @param encoder null if Iceberg's own writer has to write it
   */
  public record Layout(
      Schema schema,
      MessageType parquet,
      MetricsConfig metrics,
      @Nullable ParquetOptions encoder) {}

  private FileSettings(TableMetadata metadata) {
    this.metadata = metadata;
    format =
        FileFormat.fromString(metadata.property(TableProperties.DEFAULT_FILE_FORMAT, "parquet"));
    if (!Set.of(FileFormat.PARQUET, FileFormat.ORC, FileFormat.AVRO).contains(format)) {
      throw new IllegalArgumentException("write.format.default must be parquet, orc or avro");
    }
    targetLength =
        metadata.propertyAsLong(
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    locations = LocationProviders.locationsFor(metadata.location(), metadata.properties());
    rows =
        layout(
            metadata.schema(),
            MetricsConfig.from(metadata.properties(), metadata.schema(), metadata.sortOrder()));
    deletes = layout(DeleteSchemaUtil.pathPosSchema(), MetricsConfig.forPositionDelete());
  }

  public static FileSettings check(TableAddress address, TableMetadata metadata) {
    try {
      return new FileSettings(metadata);
    } catch (IllegalArgumentException e) {
      throw new LakeException(
          "Mend the write properties of the Iceberg table " + address + ": " + e.getMessage(), e);
    }
  }

  public FileFormat format() {
    return format;
  }

  public long targetLength() {
    return targetLength;
  }

  public LocationProvider locations() {
    return locations;
  }

  public Layout rows() {
    return rows;
  }

  /** Rewritten rows carry their lineage along, where the table has one. */
  public Layout rewrittenRows() {
    return metadata.formatVersion() < 3
        ? rows
        : layout(MetadataColumns.schemaWithRowLineage(rows.schema()), rows.metrics());
  }

  public Layout deletes() {
    return deletes;
  }

  public boolean usesEncoder() {
    return rows.encoder() != null;
  }

  private Layout layout(Schema schema, MetricsConfig metrics) {
    MessageType parquet = ParquetSchemaUtil.convert(schema, "table");
    return new Layout(schema, parquet, metrics, encoderOptions(schema, parquet));
  }

  private @Nullable ParquetOptions encoderOptions(Schema schema, MessageType parquet) {
    if (format != FileFormat.PARQUET
        || !metadata.property(TableProperties.PARQUET_PAGE_VERSION, "v1").equalsIgnoreCase("v1")) {
      return null;
    }
    CompressionCodecName codec =
        CompressionCodecName.fromConf(
            metadata.property(
                TableProperties.PARQUET_COMPRESSION, TableProperties.PARQUET_COMPRESSION_DEFAULT));
    if (!ParquetOptions.supports(codec)) {
      return null;
    }
    Map<ColumnPath, String> names = new HashMap<>();
    for (ColumnDescriptor column : parquet.getColumns()) {
      names.put(
          ColumnPath.get(column.getPath()),
          schema.findColumnName(column.getPrimitiveType().getId().intValue()));
    }
    boolean dictionary = metadata.propertyAsBoolean("parquet.enable.dictionary", true);
    ParquetOptions.Builder options =
        ParquetOptions.builder()
            .codec(codec)
            .rowGroupBytes(
                metadata.propertyAsLong(
                    TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
                    TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT))
            .pageBytes(
                metadata.propertyAsInt(
                    TableProperties.PARQUET_PAGE_SIZE_BYTES,
                    TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT))
            .pageRows(
                metadata.propertyAsInt(
                    TableProperties.PARQUET_PAGE_ROW_LIMIT,
                    TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT))
            .dictionaryBytes(
                metadata.propertyAsInt(
                    TableProperties.PARQUET_DICT_SIZE_BYTES,
                    TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT))
            .dictionary(
                path ->
                    metadata.propertyAsBoolean(
                        TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX
                            + names.get(path),
                        dictionary))
            .statistics(
                path ->
                    metadata.propertyAsBoolean(
                        TableProperties.PARQUET_COLUMN_STATS_ENABLED_PREFIX + names.get(path),
                        true))
            .metadata(Map.of("iceberg.schema", SchemaParser.toJson(schema)));
    String level = metadata.properties().get(TableProperties.PARQUET_COMPRESSION_LEVEL);
    if (level != null) {
      options.level(Integer.parseInt(level));
    }
    names.forEach((path, name) -> addBloomFilter(options, path, name));
    return options.build();
  }

  private void addBloomFilter(ParquetOptions.Builder options, ColumnPath path, String name) {
    if (metadata.propertyAsBoolean(
        TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + name, false)) {
      String ndv =
          metadata.properties().get(TableProperties.PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX + name);
      options.bloomFilter(
          path,
          ndv == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(ndv)),
          PropertyUtil.propertyAsDouble(
              metadata.properties(),
              TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX + name,
              TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_DEFAULT),
          metadata.propertyAsInt(
              TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES,
              TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT));
    }
  }
}
