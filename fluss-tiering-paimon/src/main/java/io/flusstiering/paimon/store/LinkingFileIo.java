package io.flusstiering.paimon.store;

import io.flusstiering.write.DurableFiles;
import java.io.IOException;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.local.LocalFileIO;

/**
 * Local files that are synced when closed and published by a hard link. Paimon syncs nothing, and
 * its rename replaces the file of a concurrent process.
 */
public class LinkingFileIo extends LocalFileIO {
  private static final long serialVersionUID = 1L;

  public static boolean isLocal(Path path) {
    String scheme = path.toUri().getScheme();
    return scheme == null || scheme.equals("file");
  }

  @Override
  public boolean mkdirs(Path path) throws IOException {
    DurableFiles.createDirectories(toFile(path).toPath());
    return true;
  }

  @Override
  public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
    DurableFiles.Output out = DurableFiles.create(toFile(path).toPath(), overwrite);
    return new PositionOutputStream() {
      @Override
      public long getPos() {
        return out.getPosition();
      }

      @Override
      public void write(int value) throws IOException {
        out.write(value);
      }

      @Override
      public void write(byte[] bytes) throws IOException {
        out.write(bytes);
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
    };
  }

  @Override
  public boolean tryToWriteAtomic(Path path, String content) throws IOException {
    Path temporary = path.createTempPath();
    try {
      writeFile(temporary, content, false);
      checkBeforeLink();
      return DurableFiles.link(toFile(temporary).toPath(), toFile(path).toPath());
    } finally {
      deleteQuietly(temporary);
    }
  }

  /**
   * If the directory is replaced after this check, the temporary file is gone and the link fails.
   */
  protected void checkBeforeLink() throws IOException {}
}
