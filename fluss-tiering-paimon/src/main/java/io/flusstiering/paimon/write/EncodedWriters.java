package io.flusstiering.paimon.write;

import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.parquet.ParquetEncoder;
import io.flusstiering.write.BatchSink;
import io.flusstiering.write.FanOut;
import io.flusstiering.write.RollingFiles;
import io.flusstiering.write.SinkWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.apache.fluss.types.RowType;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFilePathFactory;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.shade.org.apache.commons.io.output.TeeOutputStream;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.utils.FileStorePathFactory;
import org.apache.paimon.utils.IOUtils;
import org.apache.paimon.utils.StatsCollectorFactories;
import org.jspecify.annotations.Nullable;

/** Puts together the writers of a table that our encoder can write. */
public final class EncodedWriters {
  private final FileStoreTable table;
  private final FileLayout layout;
  private final DataFile.Kind data;
  private final DataFile.@Nullable Kind changelog;
  private final boolean changelogIsLikeData;
  private final long targetFileSize;

  public EncodedWriters(FileStoreTable table) {
    this.table = table;
    layout = new FileLayout(table);
    CoreOptions options = table.coreOptions();
    data = kind(options, false);
    boolean logsInput = options.changelogProducer() == CoreOptions.ChangelogProducer.INPUT;
    changelog = layout.isKeyed() && logsInput ? kind(options, true) : null;
    changelogIsLikeData =
        changelog != null
            && options.changelogFileCompression() == null
            && options.changelogFileStatsMode() == null;
    targetFileSize = options.targetFileSize(layout.isKeyed());
  }

  public LakeWriter open(WriteContext context, Placement placement, long firstSequence) {
    Files files = new Files(context, firstSequence);
    BatchSink<DataFile.Written> sink =
        placement.isConstant()
            ? new OneDestination(placement, files)
            : new FanOut<>(context, placement, files);
    return new SinkWriter<>(context, sink, files);
  }

  private DataFile.Kind kind(CoreOptions options, boolean isChangelog) {
    ParquetSettings settings = new ParquetSettings(options, layout.isKeyed(), isChangelog);
    List<String> thinKeys =
        layout.repeatedKey().length == 0 ? layout.keyType().getFieldNames() : List.of();
    return new DataFile.Kind(
        isChangelog,
        layout,
        settings.encoding(table.fullName(), layout.parquetSchema()),
        List.of(
            StatsCollectorFactories.createStatsFactories(
                settings.statsMode(), options, layout.fileType().getFieldNames(), thinKeys)),
        options.statsDenseStore());
  }

  /** The files of one writer. */
  private final class Files
      implements FanOut.Opener<Destination, DataFile.Written>,
          SinkWriter.Outcome<DataFile.Written> {
    private final WriteContext context;
    private final AtomicLong nextSequence;
    private final RowType fileType;
    private final KeyReader keys;
    private final FileStorePathFactory directories = table.store().pathFactory();
    private final List<Path> started = new ArrayList<>();

    Files(WriteContext context, long firstSequence) {
      this.context = context;
      nextSequence = new AtomicLong(firstSequence);
      fileType = layout.givenAs(context.rowType());
      keys = new KeyReader(context.rowType(), table.rowType(), table.schema().trimmedPrimaryKeys());
    }

    @Override
    public BatchSink<DataFile.Written> open(Destination to) {
      if (!layout.isKeyed()) {
        return rolling(data, to, () -> false);
      }
      return new KeyedSink(
          layout,
          context,
          nextSequence,
          copied -> rolling(data, to, copied),
          changelog == null ? null : rolling(changelog, to, () -> false),
          changelogIsLikeData);
    }

    private RollingFiles<DataFile.Written> rolling(
        DataFile.Kind kind, Destination to, BooleanSupplier copied) {
      DataFilePathFactory paths =
          directories.createDataFilePathFactory(to.partition(), to.bucket());
      return new RollingFiles<>(
          () -> {
            Path path = kind.changelog() ? paths.newChangelogPath() : paths.newPath();
            Path copy = copied.getAsBoolean() ? paths.newChangelogPath() : null;
            return start(kind, new DataFile.Place(to, path, copy, paths.isExternalPath()));
          },
          targetFileSize);
    }

    private OutputStream create(Path path) throws IOException {
      started.add(path);
      return table.fileIO().newOutputStream(path, false);
    }

    private DataFile start(DataFile.Kind kind, DataFile.Place place) throws IOException {
      OutputStream out = create(place.path());
      try {
        if (place.copy() != null) {
          out = new TeeOutputStream(out, create(place.copy()));
        }
        ParquetEncoder encoder =
            new ParquetEncoder(
                ParquetEncoder.outputFile(out), fileType, layout.parquetSchema(), kind.encoding());
        return new DataFile(kind, place, encoder, keys);
      } catch (IOException | RuntimeException e) {
        IOUtils.closeQuietly(out);
        throw e;
      }
    }

    @Override
    public byte[] describe(List<DataFile.Written> files) throws IOException {
      Map<Destination, DataIncrement> increments = new LinkedHashMap<>();
      for (DataFile.Written file : files) {
        DataIncrement increment =
            increments.computeIfAbsent(
                file.destination(),
                to -> new DataIncrement(new ArrayList<>(), List.of(), new ArrayList<>()));
        (file.changelog() ? increment.changelogFiles() : increment.newFiles()).add(file.meta());
      }
      List<CommitMessage> messages = new ArrayList<>();
      increments.forEach(
          (to, increment) ->
              messages.add(
                  new CommitMessageImpl(
                      to.partition(),
                      to.bucket(),
                      to.bucketCount(),
                      increment,
                      CompactIncrement.emptyIncrement())));
      return Results.write(messages);
    }

    @Override
    public void deleteFiles() {
      started.forEach(table.fileIO()::deleteQuietly);
    }
  }

  /** Sends all rows where the first goes, without looking at the others. */
  private static final class OneDestination implements BatchSink<DataFile.Written> {
    private final Placement placement;
    private final Files files;
    private @Nullable BatchSink<DataFile.Written> sink;

    OneDestination(Placement placement, Files files) {
      this.placement = placement;
      this.files = files;
    }

    @Override
    public void write(RecordBatch batch) throws IOException {
      if (sink == null) {
        sink = files.open(placement.route(batch, batch.from()));
      }
      sink.write(batch);
    }

    @Override
    public long memory() {
      return sink == null ? 0 : sink.memory();
    }

    @Override
    public void flush() throws IOException {
      if (sink != null) {
        sink.flush();
      }
    }

    @Override
    public List<DataFile.Written> finish() throws IOException {
      return sink == null ? List.of() : sink.finish();
    }

    @Override
    public void close() throws IOException {
      if (sink != null) {
        sink.close();
      }
    }
  }
}
