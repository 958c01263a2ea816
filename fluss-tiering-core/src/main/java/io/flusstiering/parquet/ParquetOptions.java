package io.flusstiering.parquet;

import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** How files are encoded. Sizes default to parquet-java's, and the codec to zstd at level 1. */
public final class ParquetOptions {
  record Bloom(OptionalLong ndv, double fpp, int maxBytes) {}

  final CompressionCodecName codec;
  final OptionalInt level;
  final long rowGroupBytes;
  final int pageBytes;
  final int pageRows;
  final int dictionaryBytes;
  final Predicate<ColumnPath> dictionary;
  final Predicate<ColumnPath> statistics;
  final Map<ColumnPath, Bloom> bloomFilters;
  final Map<String, String> metadata;

  private ParquetOptions(Builder builder) {
    codec = builder.codec;
    level = builder.level;
    rowGroupBytes = builder.rowGroupBytes;
    pageBytes = builder.pageBytes;
    pageRows = builder.pageRows;
    dictionaryBytes = builder.dictionaryBytes;
    dictionary = builder.dictionary;
    statistics = builder.statistics;
    bloomFilters = Map.copyOf(builder.bloomFilters);
    metadata = builder.metadata;
  }

  public static Builder builder() {
    return new Builder();
  }

  public static boolean supports(CompressionCodecName codec) {
    return PageCompressor.CODECS.contains(codec);
  }

  /** Collects options, and refuses those that no file could follow. */
  public static final class Builder {
    private CompressionCodecName codec = CompressionCodecName.ZSTD;
    private OptionalInt level = OptionalInt.empty();
    private long rowGroupBytes = 128 << 20;
    private int pageBytes = 1 << 20;
    private int pageRows = 20_000;
    private int dictionaryBytes = 1 << 20;
    private Predicate<ColumnPath> dictionary = column -> true;
    private Predicate<ColumnPath> statistics = column -> true;
    private final Map<ColumnPath, Bloom> bloomFilters = new HashMap<>();
    private Map<String, String> metadata = Map.of();

    private Builder() {}

    public Builder codec(CompressionCodecName codec) {
      require(supports(codec), "codec", codec, "one of " + PageCompressor.CODECS);
      this.codec = codec;
      return this;
    }

    /** The level of zstd or gzip. Other codecs have none. */
    public Builder level(int level) {
      this.level = OptionalInt.of(level);
      return this;
    }

    public Builder rowGroupBytes(long bytes) {
      require(bytes > 0, "row group size", bytes, "a positive number");
      rowGroupBytes = bytes;
      return this;
    }

    public Builder pageBytes(int bytes) {
      require(bytes > 0, "page size", bytes, "a positive number");
      pageBytes = bytes;
      return this;
    }

    public Builder pageRows(int rows) {
      require(rows > 0, "page row limit", rows, "a positive number");
      pageRows = rows;
      return this;
    }

    public Builder dictionaryBytes(int bytes) {
      require(bytes >= 0, "dictionary size", bytes, "zero or more");
      dictionaryBytes = bytes;
      return this;
    }

    /** The columns that may use a dictionary, for as long as it saves space. */
    public Builder dictionary(Predicate<ColumnPath> columns) {
      dictionary = columns;
      return this;
    }

    /** The columns that get statistics and a page index. */
    public Builder statistics(Predicate<ColumnPath> columns) {
      statistics = columns;
      return this;
    }

    /**
     * Gives a column a bloom filter in each row group.
     *
     * @param ndv how many distinct values to expect in a row group
     * @param fpp the share of false positives to aim for
     */
    public Builder bloomFilter(ColumnPath column, OptionalLong ndv, double fpp, int maxBytes) {
      String filter = "bloom filter of '" + column.toDotString() + "': ";
      require(fpp > 0 && fpp < 1, filter + "fpp", fpp, "a number between 0 and 1");
      require(ndv.orElse(1) > 0, filter + "ndv", ndv.orElse(1), "a positive number");
      require(maxBytes > 0, filter + "size", maxBytes, "a positive number");
      bloomFilters.put(column, new Bloom(ndv, fpp, maxBytes));
      return this;
    }

    /** Keys and values for the footer. */
    public Builder metadata(Map<String, String> metadata) {
      this.metadata = Map.copyOf(metadata);
      return this;
    }

    public ParquetOptions build() {
      if (codec == CompressionCodecName.GZIP) {
        int gzip = level.orElse(-1);
        require(gzip >= -1 && gzip <= 9, "gzip level", gzip, "a level from 0 to 9");
      }
      return new ParquetOptions(this);
    }

    private static void require(boolean valid, String option, Object value, String remedy) {
      if (!valid) {
        throw new IllegalArgumentException(
            "The Parquet %s cannot be %s. Use %s.".formatted(option, value, remedy));
      }
    }
  }
}
