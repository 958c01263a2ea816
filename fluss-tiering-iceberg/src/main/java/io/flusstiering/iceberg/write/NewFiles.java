package io.flusstiering.iceberg.write;

import io.flusstiering.iceberg.table.FileSettings;
import io.flusstiering.iceberg.table.Partition;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.types.IcebergTypes;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.write.BatchSink;
import io.flusstiering.write.RollingFiles;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** Names and opens the files of one writer, and remembers them. */
public final class NewFiles {
  /** File systems allow 255 bytes. */
  private static final int LONGEST_DIRECTORY_NAME = 240;

  /** How {@link KeyScope} begins the name of a keyed writer's file. */
  private static final Pattern WRITER = Pattern.compile("k[0-9]+-[0-9a-f]+-[0-9a-f]+-");

  private final TableState table;
  private final FileSettings settings;
  private final String prefix;
  private final List<String> created;

  public NewFiles(TableState table, String prefix, List<String> created) {
    this.table = table;
    this.prefix = prefix + table.stamp() + UUID.randomUUID();
    this.created = created;
    settings = table.settings();
  }

  BatchSink<DataFile> rows(RowType rowType, Partition partition) {
    PartitionSpec spec = table.metadata().spec();
    return open(
        () -> create(partition, settings.format().addExtension("data")),
        rowType,
        settings.rows(),
        settings.targetLength(),
        file -> file.asData(spec, partition));
  }

  /** The start of the file's name if that tells whose keys it holds, or else nothing. */
  public static String writerOf(ContentFile<?> file) {
    Matcher prefix = WRITER.matcher(FileStamp.nameOf(file.location()));
    return prefix.lookingAt() ? prefix.group() : "";
  }

  /** Rows that stay in one file, however large, and in a partition of any spec. */
  public BatchSink<DataFile> oneFile(FileSettings.Layout layout, Partition partition) {
    PartitionSpec spec = table.metadata().spec(partition.specId());
    return open(
        () -> create(partition, settings.format().addExtension("data")),
        IcebergTypes.toFluss(layout.schema().asStruct()),
        layout,
        Long.MAX_VALUE,
        file -> file.asData(spec, partition));
  }

  BatchSink<FileMetadata.Builder> positionDeletes(RowType rowType, Partition partition) {
    PartitionSpec spec = table.metadata().spec(partition.specId());
    return open(
        () -> create(partition, settings.format().addExtension("deletes")),
        rowType,
        settings.deletes(),
        table
            .metadata()
            .propertyAsLong(
                TableProperties.DELETE_TARGET_FILE_SIZE_BYTES,
                TableProperties.DELETE_TARGET_FILE_SIZE_BYTES_DEFAULT),
        file -> file.asDeletes(spec, partition));
  }

  /** Deletes files of this writer that will not be committed. No more files may follow. */
  void delete(List<String> locations) throws IOException {
    table.delete(locations);
    created.removeAll(locations);
  }

  OutputFile deletionVectors() {
    return create(null, FileFormat.PUFFIN.addExtension("deletes"));
  }

  private <F> BatchSink<F> open(
      Supplier<OutputFile> newFile,
      RowType rowType,
      FileSettings.Layout layout,
      long targetLength,
      Function<WrittenFile, F> describe) {
    return layout.encoder() == null
        ? new AppendedFiles<>(newFile, table, rowType, layout, targetLength, describe)
        : new RollingFiles<>(
            () -> new EncodedFile<>(newFile.get(), rowType, layout, describe), targetLength);
  }

  private OutputFile create(@Nullable Partition partition, String suffix) {
    String name = prefix + "-" + created.size() + "-" + suffix;
    String location =
        partition != null && hasDirectory(partition)
            ? settings
                .locations()
                .newDataLocation(table.metadata().spec(partition.specId()), partition, name)
            : settings.locations().newDataLocation(name);
    created.add(location);
    return table.io().newOutputFile(location);
  }

  /** Manifests say which partition a file is in, so one with a very long value can do without. */
  private boolean hasDirectory(Partition partition) {
    PartitionSpec spec = table.metadata().spec(partition.specId());
    return spec.isPartitioned()
        && Arrays.stream(spec.partitionToPath(partition).split("/"))
            .allMatch(name -> name.length() <= LONGEST_DIRECTORY_NAME);
  }
}
