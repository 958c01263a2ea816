package io.flusstiering.iceberg.store;

import io.flusstiering.lake.FileSystems;
import io.flusstiering.write.DurableFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.ResolvingFileIO;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.util.Tasks;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hadoop's file access, except that {@code file:} locations are reached directly. Hadoop's local
 * file system would write a checksum file and start two {@code chmod} processes for each file, and
 * would not sync it.
 */
public final class NioLocalFileIO extends HadoopFileIO {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(NioLocalFileIO.class);

  @Override
  public InputFile newInputFile(String location) {
    return isLocal(location) ? new LocalFile(location) : super.newInputFile(location);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return isLocal(location) ? new LocalFile(location) : super.newInputFile(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return isLocal(location) ? new LocalFile(location) : super.newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    if (!isLocal(location)) {
      super.deleteFile(location);
      return;
    }
    try {
      Files.deleteIfExists(path(location));
      Files.deleteIfExists(checksumOf(path(location)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Iceberg tidies old metadata with this. Its own version queues behind other tables. */
  @Override
  public void deleteFiles(Iterable<String> locations) {
    Tasks.foreach(locations)
        .suppressFailureWhenFinished()
        .onFailure((location, e) -> LOG.warn("Cannot delete {}", location, e))
        .run(this::deleteFile);
  }

  /** Hadoop's listing would start a process for each file. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    if (!isLocal(prefix)) {
      return super.listPrefix(prefix);
    }
    List<FileInfo> found = new ArrayList<>();
    collect(path(prefix).toFile(), found);
    return found;
  }

  /** Skips what vanishes meanwhile. */
  private static void collect(File file, List<FileInfo> found) {
    File[] children = file.listFiles();
    if (children != null) {
      Arrays.stream(children).forEach(child -> collect(child, found));
      return;
    }
    FileInfo info = new FileInfo("file:" + file, file.length(), file.lastModified());
    if (file.isFile()) {
      found.add(info);
    }
  }

  static Path checksumOf(Path file) {
    return file.resolveSibling("." + file.getFileName() + ".crc");
  }

  /** Replaces a catalog's default file IO if the table is local. */
  public static FileIO select(FileIO io, TableMetadata table) {
    boolean isDefault =
        io.getClass() == HadoopFileIO.class || io.getClass() == ResolvingFileIO.class;
    if (!isDefault
        || !FileSystems.isLocal(table.location())
        || !FileSystems.isLocal(
            table.property(TableProperties.WRITE_DATA_LOCATION, table.location()))) {
      return io;
    }
    NioLocalFileIO local = new NioLocalFileIO();
    Configuration hadoop =
        io instanceof HadoopFileIO plain ? plain.getConf() : ((ResolvingFileIO) io).getConf();
    local.setConf(Objects.requireNonNullElseGet(hadoop, Configuration::new));
    return local;
  }

  private boolean isLocal(String location) {
    return location.startsWith("file:")
        || (location.startsWith("/")
            && FileSystem.getDefaultUri(getConf()).getScheme().equals("file"));
  }

  private static Path path(String location) {
    return Path.of(new org.apache.hadoop.fs.Path(location).toUri().getPath());
  }

  private record LocalFile(@Override String location) implements InputFile, OutputFile {
    @Override
    public long getLength() {
      return path(location).toFile().length();
    }

    @Override
    public SeekableInputStream newStream() {
      return org.apache.iceberg.Files.localInput(path(location).toFile()).newStream();
    }

    @Override
    public boolean exists() {
      return Files.exists(path(location));
    }

    @Override
    public PositionOutputStream create() {
      return open(/* overwrite= */ false);
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return open(/* overwrite= */ true);
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }

    private PositionOutputStream open(boolean overwrite) {
      try {
        return new SyncedOutput(DurableFiles.create(path(location), overwrite));
      } catch (IOException e) {
        throw new UncheckedIOException("Cannot create " + location + ": " + e, e);
      }
    }
  }

  private static final class SyncedOutput extends PositionOutputStream {
    private final DurableFiles.Output out;

    SyncedOutput(DurableFiles.Output out) {
      this.out = out;
    }

    @Override
    public long getPos() {
      return out.getPosition();
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    @Override
    public void flush() throws IOException {
      out.flush();
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }
}
