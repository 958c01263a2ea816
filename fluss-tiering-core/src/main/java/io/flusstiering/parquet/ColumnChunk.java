package io.flusstiering.parquet;

import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * One column of one row group. Values are gathered until they fill a page and then encoded in a few
 * long loops, so that small batches cost little more than a copy.
 */
final class ColumnChunk {
  /** The name that version 1 pages use, and so the one that all readers know. */
  @SuppressWarnings("deprecation")
  private static final Encoding DICTIONARY = Encoding.PLAIN_DICTIONARY;

  private static final int PAGE_HEADER_BYTES = 25;
  private static final int PAGE_INDEX_BYTES = 30;

  private record Page(
      BytesInput bytes, int rawSize, int slots, int rows, Encoding encoding, Statistics<?> stats) {}

  private final ColumnDescriptor column;
  private final ColumnPath path;
  private final ParquetOptions options;
  private final Workspace workspace;
  private final boolean hasStatistics;
  private final Levels repetitions;
  private final Levels definitions;
  private final PageValues values;
  private final @Nullable Dictionary dictionary;
  private final @Nullable BloomBuilder bloom;
  private final List<Page> pages = new ArrayList<>();
  private boolean dictionaryPays = true;
  private int pageRows;
  private int pageSlots;
  private long bytesPerRow;
  private long slots;
  private long nulls;
  private long finishedBytes;

  /** How much the last page shrank, as a guess for the open one. */
  private double ratio = 1;

  ColumnChunk(
      ColumnDescriptor column, PageValues values, ParquetOptions options, Workspace workspace) {
    this.column = column;
    this.values = values;
    this.options = options;
    this.workspace = workspace;
    path = ColumnPath.get(column.getPath());
    hasStatistics = options.statistics.test(path);
    repetitions = new Levels(column.getMaxRepetitionLevel(), 0);
    definitions = new Levels(column.getMaxDefinitionLevel(), column.getMaxDefinitionLevel());
    PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
    ParquetOptions.Bloom filter = options.bloomFilters.get(path);
    bloom = filter == null || type == BOOLEAN ? null : new BloomBuilder(filter);
    // parquet-java's version 1 files have no dictionary for these, so readers may not expect one.
    boolean allowed = type != BOOLEAN && type != FIXED_LEN_BYTE_ARRAY;
    dictionary = allowed && options.dictionary.test(path) ? values.newDictionary() : null;
  }

  /** Takes whole rows, as pages must start at a row for the page index. */
  void write(FieldVector vector, Slots added) throws IOException {
    if (added.rows() > options.pageRows - pageRows) {
      endPage();
    }
    long before = openBytes();
    if (added.repetitions() != null) {
      repetitions.add(added.repetitions());
    }
    if (added.positions() == null) {
      definitions.addUsual(added.count());
      values.append(vector, Selection.range(added.from(), added.count()));
    } else {
      writeSparse(vector, added.positions());
    }
    pageRows += added.rows();
    pageSlots += added.count();
    bytesPerRow = (openBytes() - before) / added.rows();
    if (openBytes() >= options.pageBytes) {
      endPage();
    }
  }

  private void writeSparse(FieldVector vector, int[] positions) {
    byte[] levels = new byte[positions.length];
    int[] present = workspace.ints(positions.length);
    int full = column.getMaxDefinitionLevel();
    int count = 0;
    for (int i = 0; i < positions.length; i++) {
      int position = positions[i];
      int absent = position >> 31;
      levels[i] = (byte) ((~position & absent) | (full & ~absent));
      present[count] = position;
      count += 1 + absent;
    }
    definitions.add(levels);
    if (count > 0) {
      values.append(vector, Selection.of(present, count));
    }
  }

  /** The plain size of a row among those last written. */
  long bytesPerRow() {
    return bytesPerRow;
  }

  long length() {
    long entries = dictionary == null ? 0 : dictionary.entries().plainBytes();
    return finishedBytes + (long) (openBytes() * ratio) + entries;
  }

  long memory() {
    return values.memory()
        + repetitions.memory()
        + definitions.memory()
        + (dictionary == null ? 0 : dictionary.memory())
        + (bloom == null ? 0 : bloom.memory());
  }

  FloatBounds floatBounds() {
    return values.floatBounds();
  }

  /** Returns about how much the chunk adds to the end of the file. */
  long writeTo(ParquetFileWriter writer) throws IOException {
    endPage();
    writer.startColumn(column, slots, options.codec);
    if (dictionary != null && dictionary.entries().count > 0) {
      writer.writeDictionaryPage(dictionaryPage(dictionary.entries()));
    }
    for (Page page : pages) {
      writer.writeDataPage(
          page.slots,
          page.rawSize,
          page.bytes,
          page.stats,
          page.rows,
          Encoding.RLE,
          Encoding.RLE,
          page.encoding);
    }
    if (hasStatistics && !values.hasUsableBounds()) {
      Statistics<?> counts = Statistics.createStats(column.getPrimitiveType());
      counts.incrementNumNulls(nulls);
      if (counts.isNanCountSet()) {
        counts.incrementNanCount(floatBounds().nanCount());
      }
      writer.invalidateStatistics(counts);
    }
    long trailer = (long) PAGE_INDEX_BYTES * pages.size();
    if (bloom != null) {
      BloomFilter filter = bloom.build();
      writer.addBloomFilterForPath(path, filter);
      trailer += filter.getBitsetSize();
    }
    writer.endColumn();
    return trailer;
  }

  private DictionaryPage dictionaryPage(PageValues entries) throws IOException {
    if (bloom != null) {
      entries.hashInto(bloom);
    }
    Bytes page = workspace.newPage();
    entries.writePlain(page);
    return new DictionaryPage(workspace.compress(page), page.size, entries.count, DICTIONARY);
  }

  /** The plain values, and two bits a slot for the levels. */
  private long openBytes() {
    return values.plainBytes() + pageSlots / 4;
  }

  private void endPage() throws IOException {
    if (pageRows == 0) {
      return;
    }
    Bytes page = workspace.newPage();
    repetitions.drainTo(page, workspace);
    definitions.drainTo(page, workspace);
    int[] ids = writeIds(page);
    if (ids == null) {
      values.writePlain(page);
      if (bloom != null) {
        values.hashInto(bloom);
      }
    }
    Statistics<?> stats = statistics(ids);
    BytesInput compressed = workspace.compress(page);
    Encoding encoding = ids == null ? Encoding.PLAIN : DICTIONARY;
    pages.add(new Page(compressed, page.size, pageSlots, pageRows, encoding, stats));
    ratio = Math.min(1, compressed.size() / (openBytes() + 1.0));
    finishedBytes += compressed.size() + PAGE_HEADER_BYTES;
    slots += pageSlots;
    nulls += pageSlots - values.count;
    pageRows = 0;
    pageSlots = 0;
    values.truncate(0);
  }

  /**
   * Writes the page's values as dictionary ids, and returns those. The chunk gives up its
   * dictionary for good if it saves nothing on the first page, or once it is full.
   */
  private int @Nullable [] writeIds(Bytes page) {
    if (dictionary == null || !dictionaryPays) {
      return null;
    }
    PageValues entries = dictionary.entries();
    int known = entries.count;
    int start = page.size;
    int[] ids = workspace.ints(values.count);
    long limit =
        pages.isEmpty()
            ? Math.min(options.dictionaryBytes, values.plainBytes())
            : options.dictionaryBytes;
    if (dictionary.encode(ids, limit)) {
      int width = RunEncoder.width(Math.max(0, entries.count - 1));
      page.add(width);
      RunEncoder.encode(ids, values.count, width, page);
      if (!pages.isEmpty() || page.size - start + entries.plainBytes() < values.plainBytes()) {
        return ids;
      }
    }
    page.size = start;
    dictionary.retire(known);
    dictionaryPays = false;
    return null;
  }

  private Statistics<?> statistics(int @Nullable [] ids) {
    Statistics<?> stats = Statistics.createStats(column.getPrimitiveType());
    // Lakes count NaNs even where the file has no statistics.
    if (values.count > 0 && (hasStatistics || PortableSchema.isFloat(stats.type()))) {
      values.addBounds(stats, ids, dictionary == null ? 0 : dictionary.entries().count);
    }
    stats.incrementNumNulls(pageSlots - values.count);
    return hasStatistics ? stats : Statistics.getBuilderForReading(stats.type()).build();
  }
}
