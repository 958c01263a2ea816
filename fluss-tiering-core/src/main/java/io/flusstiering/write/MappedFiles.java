package io.flusstiering.write;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.fluss.utils.log.ByteBufferUnmapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Memory on local disk, of which the operating system holds what there is room for. Its files have
 * no name and hold no descriptor, so nothing outlives the process.
 */
public final class MappedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(MappedFiles.class);

  private MappedFiles() {}

  /** Zeros, in the machine's byte order. */
  public static ByteBuffer allocate(Path directory, int bytes) throws IOException {
    Files.createDirectories(directory);
    Path path = Files.createTempFile(directory, "mapped-", null);
    try (FileChannel file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE)) {
      // With a sparse file, a full disk would show as a memory fault in some later store.
      ByteBuffer zeros = ByteBuffer.allocate(Math.min(bytes, 1 << 18));
      while (file.position() < bytes) {
        file.write(zeros.clear());
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes).order(ByteOrder.nativeOrder());
    }
  }

  /** Gives the disk space back now. The buffer must never be touched again. */
  public static void free(ByteBuffer buffer) {
    if (!buffer.isDirect()) {
      return;
    }
    try {
      ByteBufferUnmapper.unmap("an index", buffer);
    } catch (IOException | UnsupportedOperationException e) {
      LOG.debug("The garbage collector will unmap the file", e);
    }
  }
}
