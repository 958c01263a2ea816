package io.flusstiering.write;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;

/**
 * Local file operations that survive a power loss once they have returned. A lake publishes a
 * snapshot after it has closed all of its files, so they are synced before the snapshot is visible.
 */
public final class DurableFiles {
  private DurableFiles() {}

  /** A buffered stream that syncs its file and the directory entry when it is closed. */
  public static final class Output extends BufferedOutputStream {
    private final Path file;
    private final FileOutputStream stream;
    private long position;
    private boolean closed;

    private Output(Path file, FileOutputStream stream) {
      super(stream);
      this.file = file;
      this.stream = stream;
    }

    public synchronized long getPosition() {
      return position;
    }

    @Override
    public synchronized void write(int value) throws IOException {
      super.write(value);
      position++;
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
      super.write(bytes, offset, length);
      position += length;
    }

    @Override
    public synchronized void close() throws IOException {
      if (!closed) {
        closed = true;
        try (stream) {
          flush();
          stream.getFD().sync();
        }
        syncParent(file);
      }
    }
  }

  /** Creates {@code file} and any missing parent directories. */
  public static Output create(Path file, boolean overwrite) throws IOException {
    createDirectories(getParent(file));
    if (!overwrite) {
      Files.createFile(file);
    }
    return new Output(file, new FileOutputStream(file.toFile()));
  }

  public static void createDirectories(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      createDirectories(getParent(directory));
      Files.createDirectories(directory);
      syncParent(directory);
    }
  }

  /**
   * Publishes {@code source} as {@code target} by a hard link. Unlike a rename, a link never
   * replaces the file of a concurrent process.
   *
   * @return false if {@code target} exists
   */
  public static boolean link(Path source, Path target) throws IOException {
    try {
      Files.createLink(target, source);
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    syncParent(target);
    return true;
  }

  /** Syncs a file or directory that another program has written. */
  public static void sync(Path path) throws IOException {
    // An interrupt would close the channel, and fail a commit that is already visible.
    boolean interrupted = Thread.interrupted();
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private static void syncParent(Path path) throws IOException {
    sync(getParent(path));
  }

  private static Path getParent(Path path) {
    return Objects.requireNonNull(path.toAbsolutePath().getParent());
  }
}
