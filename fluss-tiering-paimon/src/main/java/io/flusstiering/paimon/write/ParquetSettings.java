package io.flusstiering.paimon.write;

import io.flusstiering.lake.LakeException;
import io.flusstiering.parquet.ParquetOptions;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.options.Options;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** A table's file options, as Paimon would apply them to new files. */
final class ParquetSettings {
  private static final String CODEC = "parquet.compression";
  private static final String ZSTD_LEVEL = "parquet.compression.codec.zstd.level";
  private static final String ROW_GROUP = "parquet.block.size";
  private static final String PAGE = "parquet.page.size";
  private static final String PAGE_ROWS = "parquet.page.row.count.limit";
  private static final String DICTIONARY = "parquet.enable.dictionary";
  private static final String DICTIONARY_PAGE = "parquet.dictionary.page.size";
  private static final String BLOOM = "parquet.bloom.filter.enabled";
  private static final String BLOOM_NDV = "parquet.bloom.filter.expected.ndv";
  private static final String BLOOM_FPP = "parquet.bloom.filter.fpp";
  private static final String BLOOM_BYTES = "parquet.bloom.filter.max.bytes";

  private static final Set<String> FOR_FILES =
      Set.of(CODEC, ZSTD_LEVEL, ROW_GROUP, PAGE, PAGE_ROWS, DICTIONARY_PAGE, BLOOM_BYTES);

  /** These may end in # and a column's path. */
  private static final Set<String> FOR_COLUMNS = Set.of(DICTIONARY, BLOOM, BLOOM_NDV, BLOOM_FPP);

  private final CoreOptions table;
  private final Options options;
  private final boolean changelog;
  private final boolean keyed;

  ParquetSettings(CoreOptions table, boolean keyed, boolean changelog) {
    this.table = table;
    this.keyed = keyed;
    this.changelog = changelog;
    options = table.toConfiguration();
  }

  /** Whether our encoder can do all that the options ask for. */
  static boolean areSupported(CoreOptions table, boolean keyed) {
    return table.fileFormatString().equals("parquet")
        && table.fileFormatPerLevel().getOrDefault(0, "parquet").equals("parquet")
        && Objects.requireNonNullElse(table.changelogFileFormat(), "parquet").equals("parquet")
        && new ParquetSettings(table, keyed, false).codec().isPresent()
        && new ParquetSettings(table, keyed, true).codec().isPresent()
        && table.toMap().keySet().stream()
            .filter(key -> key.toLowerCase(Locale.ROOT).startsWith("parquet."))
            .allMatch(key -> FOR_FILES.contains(key) || FOR_COLUMNS.contains(key.split("#", 2)[0]));
  }

  String statsMode() {
    return choose(
        table.changelogFileStatsMode(), table.statsModePerLevel().get(0), table.statsMode());
  }

  ParquetOptions encoding(String tableName, MessageType schema) {
    try {
      CompressionCodecName codec = codec().orElseThrow();
      MemorySize block = options.get(CoreOptions.FILE_BLOCK_SIZE);
      ParquetOptions.Builder builder =
          ParquetOptions.builder()
              .codec(codec)
              .rowGroupBytes(
                  block != null ? block.getBytes() : options.getLong(ROW_GROUP, 128 << 20))
              .pageBytes(options.getInteger(PAGE, ParquetProperties.DEFAULT_PAGE_SIZE))
              .pageRows(
                  options.getInteger(PAGE_ROWS, ParquetProperties.DEFAULT_PAGE_ROW_COUNT_LIMIT))
              .dictionaryBytes(
                  options.getInteger(
                      DICTIONARY_PAGE, ParquetProperties.DEFAULT_DICTIONARY_PAGE_SIZE))
              .dictionary(column -> Boolean.parseBoolean(ofColumn(DICTIONARY, column, "true")));
      if (codec == CompressionCodecName.ZSTD) {
        builder.level(
            options.getInteger(ZSTD_LEVEL, options.get(CoreOptions.FILE_COMPRESSION_ZSTD_LEVEL)));
      }
      for (ColumnDescriptor column : schema.getColumns()) {
        addBloomFilter(builder, ColumnPath.get(column.getPath()));
      }
      return builder.build();
    } catch (IllegalArgumentException e) {
      throw new LakeException(
          "A file option of the Paimon table %s is wrong: %s".formatted(tableName, e.getMessage()),
          e);
    }
  }

  private void addBloomFilter(ParquetOptions.Builder builder, ColumnPath column) {
    String ndv = options.get(BLOOM_NDV + "#" + column.toDotString());
    // As in parquet-java, to expect values of a column is to ask for its filter.
    if (ndv != null || Boolean.parseBoolean(ofColumn(BLOOM, column, "false"))) {
      builder.bloomFilter(
          column,
          ndv == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(ndv)),
          Double.parseDouble(ofColumn(BLOOM_FPP, column, "0.01")),
          options.getInteger(BLOOM_BYTES, ParquetProperties.DEFAULT_MAX_BLOOM_FILTER_BYTES));
    }
  }

  private Optional<CompressionCodecName> codec() {
    String general =
        choose(
            table.changelogFileCompression(),
            table.fileCompressionPerLevel().get(0),
            table.fileCompression());
    String given = options.getString(CODEC, general);
    String name = given.equalsIgnoreCase("none") ? "uncompressed" : given;
    return Arrays.stream(CompressionCodecName.values())
        .filter(codec -> codec.name().equalsIgnoreCase(name) && ParquetOptions.supports(codec))
        .findAny();
  }

  private String choose(@Nullable String ofChangelog, @Nullable String ofLevel, String general) {
    if (changelog && ofChangelog != null) {
      return ofChangelog;
    }
    return keyed && ofLevel != null ? ofLevel : general;
  }

  private String ofColumn(String key, ColumnPath column, String otherwise) {
    return options.getString(key + "#" + column.toDotString(), options.getString(key, otherwise));
  }
}
