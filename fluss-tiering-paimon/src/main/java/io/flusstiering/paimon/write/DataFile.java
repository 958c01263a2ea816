package io.flusstiering.paimon.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.parquet.ParquetEncoder;
import io.flusstiering.parquet.ParquetOptions;
import io.flusstiering.parquet.ParquetSummary;
import io.flusstiering.write.RollingFiles;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.statistics.SimpleColStatsCollector;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.stats.SimpleStatsConverter;
import org.apache.paimon.utils.Pair;
import org.jspecify.annotations.Nullable;

/** One data or changelog file, and what Paimon's manifests record of it. */
final class DataFile implements RollingFiles.File<DataFile.Written> {
  /** How all data files of a table are written, or all its changelog files. */
  record Kind(
      boolean changelog,
      FileLayout layout,
      ParquetOptions encoding,
      List<SimpleColStatsCollector.Factory> statsModes,
      boolean denseStats) {}

  /**
   * Where a file goes. An external one lies outside the table's directory.
   *
   * @param copy a changelog file that gets the same bytes
   */
  record Place(Destination destination, Path path, @Nullable Path copy, boolean external) {}

  record Written(Destination destination, boolean changelog, DataFileMeta meta) {}

  private final Kind kind;
  private final FileLayout layout;
  private final Place place;
  private final ParquetEncoder encoder;
  private final KeyReader keys;
  private @Nullable BinaryRow firstKey;
  private BinaryRow lastKey = DataFileMeta.EMPTY_MAX_KEY;
  private long firstSequence;
  private long lastSequence;
  private long retractions;

  DataFile(Kind kind, Place place, ParquetEncoder encoder, KeyReader keys) {
    this.kind = kind;
    this.place = place;
    this.encoder = encoder;
    this.keys = keys;
    layout = kind.layout();
  }

  /** Takes the columns of the {@link FileLayout}. */
  @Override
  public void write(RecordBatch batch) throws IOException {
    encoder.write(batch);
    if (!layout.isKeyed()) {
      return;
    }
    var values = batch.columns().subList(layout.firstValue(), batch.columns().size());
    var sequences = (BigIntVector) batch.columns().get(layout.repeatedKey().length);
    if (firstKey == null) {
      firstKey = keys.read(values, batch.from()).copy();
      firstSequence = sequences.get(batch.from());
    }
    lastKey = keys.read(values, batch.to() - 1).copy();
    lastSequence = sequences.get(batch.to() - 1);
    retractions += KeyValueColumns.retractions(batch);
  }

  @Override
  public long length() {
    return encoder.length();
  }

  @Override
  public long memory() {
    return encoder.memory();
  }

  @Override
  public void flush() throws IOException {
    encoder.flush();
  }

  @Override
  public List<Written> finish() throws IOException {
    ParquetSummary file = encoder.finish();
    SimpleColStats[] stats =
        FooterStats.of(
            file.footer(),
            layout.fileType(),
            kind.statsModes().toArray(SimpleColStatsCollector.Factory[]::new));
    Pair<List<String>, SimpleStats> values =
        new SimpleStatsConverter(layout.schema().logicalRowType(), kind.denseStats())
            .toBinary(Arrays.copyOfRange(stats, layout.firstValue(), stats.length));
    DataFileMeta meta =
        DataFileMeta.create(
            place.path().getName(),
            file.length(),
            file.rows(),
            firstKey == null ? DataFileMeta.EMPTY_MIN_KEY : firstKey,
            lastKey,
            layout.isKeyed() ? keyStats(stats) : SimpleStats.EMPTY_STATS,
            values.getRight(),
            firstSequence,
            layout.isKeyed() ? lastSequence : file.rows() - 1,
            layout.schema().id(),
            /* level= */ 0,
            /* extraFiles= */ List.of(),
            retractions,
            /* embeddedIndex= */ null,
            FileSource.APPEND,
            values.getLeft(),
            place.external() ? place.path().toString() : null,
            /* firstRowId= */ null,
            /* writeCols= */ null);
    Written written = new Written(place.destination(), kind.changelog(), meta);
    Path copy = place.copy();
    if (copy == null) {
      return List.of(written);
    }
    DataFileMeta renamed = meta.rename(copy.getName());
    return List.of(
        written,
        new Written(
            place.destination(),
            true,
            place.external() ? renamed.newExternalPath(copy.toString()) : renamed));
  }

  @Override
  public void close() throws IOException {
    encoder.close();
  }

  private SimpleStats keyStats(SimpleColStats[] stats) {
    int[] key = layout.key();
    boolean repeated = layout.repeatedKey().length > 0;
    SimpleColStats[] ofKey = new SimpleColStats[key.length];
    Arrays.setAll(ofKey, i -> stats[repeated ? i : layout.firstValue() + key[i]]);
    return new SimpleStatsConverter(layout.keyType()).toBinaryAllMode(ofKey);
  }
}
