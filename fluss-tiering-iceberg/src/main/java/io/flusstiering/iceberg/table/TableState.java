package io.flusstiering.iceberg.table;

import io.flusstiering.iceberg.store.NioLocalFileIO;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableAddress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.LocationUtil;
import org.apache.iceberg.util.Tasks;
import org.jspecify.annotations.Nullable;

/** One state of a table, and the way to its files. */
public final class TableState {
  private static final int NEWEST_FORMAT = 3;

  private final TableAddress address;
  private final String entryId;
  private final FileIO io;
  private final TableMetadata metadata;
  private final Manifests manifests;

  /** Keeps the catalog's own operations reachable: a REST catalog closes their file access else. */
  private final TableOperations operations;

  private volatile @Nullable FileSettings settings;
  private @Nullable LiveFiles liveFiles;
  private volatile String stamp = "";
  private volatile boolean overwrites;

  public TableState(
      TableAddress address,
      String entryId,
      TableOperations operations,
      TableMetadata metadata,
      Manifests manifests) {
    this.address = address;
    this.entryId = entryId;
    io = NioLocalFileIO.select(operations.io(), metadata);
    this.operations = operations;
    this.metadata = metadata;
    this.manifests = manifests;
  }

  public static void checkWritable(TableAddress address, TableMetadata metadata) {
    Schema schema = metadata.schema();
    String problem = null;
    if (metadata.formatVersion() > NEWEST_FORMAT) {
      problem = "has format version " + metadata.formatVersion() + ". Use version 2 or 3.";
    } else if (metadata.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
      problem = "is encrypted by Iceberg. Use a table that leaves encryption to its storage.";
    } else if (!schema.identifierFieldIds().isEmpty() && metadata.formatVersion() < 2) {
      problem = "has a key, which needs deletes. Set its format-version to 2 or 3.";
    } else if (schema.identifierFieldIds().stream()
        .anyMatch(id -> schema.asStruct().field(id) == null)) {
      problem = "has a key within a nested column. Use top-level identifier fields.";
    }
    if (problem != null) {
      throw new LakeException("The Iceberg table " + address + " " + problem);
    }
  }

  public TableAddress address() {
    return address;
  }

  public String id() {
    return Objects.requireNonNullElse(metadata.uuid(), metadata.location());
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** The directory of the data files, with a slash at its end. */
  public String dataDirectory() {
    String usual = LocationUtil.stripTrailingSlash(metadata.location()) + "/data";
    return LocationUtil.stripTrailingSlash(
            metadata.property(TableProperties.WRITE_DATA_LOCATION, usual))
        + "/";
  }

  public FileIO io() {
    return io;
  }

  /** Reads a data file as generic records, also one that was imported without field ids. */
  public ReadBuilder<Record, ?> reader(DataFile file) {
    InputFile input = io().newInputFile(file.location(), file.fileSizeInBytes());
    ReadBuilder<Record, ?> reader =
        FormatModelRegistry.readBuilder(file.format(), Record.class, input);
    String mapping = metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (mapping != null) {
      reader.withNameMapping(NameMappingParser.fromJson(mapping));
    }
    return reader.reuseContainers();
  }

  public Schema keySchema() {
    return TypeUtil.select(metadata.schema(), metadata.schema().identifierFieldIds());
  }

  public List<String> primaryKey() {
    return keySchema().columns().stream().map(Types.NestedField::name).toList();
  }

  public FileSettings settings() {
    FileSettings known = settings;
    if (known == null) {
      known = FileSettings.check(address, metadata);
      settings = known;
    }
    return known;
  }

  /** Read once, for all writers. */
  public synchronized LiveFiles liveFiles() throws IOException {
    if (liveFiles == null) {
      liveFiles = overwrites ? new LiveFiles() : new LiveFiles(metadata, io(), manifests);
    }
    return liveFiles;
  }

  /** What the names of new files hold, or nothing. */
  public String stamp() {
    return stamp;
  }

  public TableState stamping(FileStamp with) {
    TableState stamped = new TableState(address, entryId, operations, metadata, manifests);
    stamped.stamp = with.text();
    stamped.overwrites = overwrites;
    return stamped;
  }

  /** The same state without live files, so that keyed writers look up no stored key. */
  public TableState forOverwrite() {
    TableState empty = new TableState(address, entryId, operations, metadata, manifests);
    empty.stamp = stamp;
    empty.overwrites = true;
    return empty;
  }

  /** What the stamps of this table's files hold, and those of no other table. */
  public String getStampId() {
    return id() + "\n" + entryId;
  }

  /** Goes on past a failure, so that as little as possible is left behind. */
  public void delete(List<String> locations) throws IOException {
    try {
      Tasks.foreach(locations).throwFailureWhenFinished().run(io()::deleteFile);
    } catch (UncheckedIOException e) {
      throw new IOException("Cannot delete uncommitted files of " + address, e);
    }
  }
}
