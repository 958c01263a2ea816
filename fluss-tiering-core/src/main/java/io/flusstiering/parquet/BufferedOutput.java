package io.flusstiering.parquet;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** Counts bytes and gathers small writes: parquet-java writes headers and footers byte by byte. */
final class BufferedOutput extends PositionOutputStream {
  private final OutputStream target;
  private final byte[] buffer = new byte[8192];
  private int buffered;
  private long position;
  private boolean closed;

  BufferedOutput(OutputStream target) {
    this.target = target;
  }

  OutputFile asFile() {
    return new OutputFile() {
      @Override
      public PositionOutputStream create(long blockSizeHint) {
        return BufferedOutput.this;
      }

      @Override
      public PositionOutputStream createOrOverwrite(long blockSizeHint) {
        return BufferedOutput.this;
      }

      @Override
      public boolean supportsBlockSize() {
        return false;
      }

      @Override
      public long defaultBlockSize() {
        return 0;
      }
    };
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    if (buffered == buffer.length) {
      drain();
    }
    buffer[buffered++] = (byte) value;
    position++;
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (length > buffer.length - buffered) {
      drain();
    }
    if (length >= buffer.length) {
      target.write(bytes, offset, length);
    } else {
      System.arraycopy(bytes, offset, buffer, buffered, length);
      buffered += length;
    }
    position += length;
  }

  @Override
  public void flush() throws IOException {
    drain();
    target.flush();
  }

  /** Drops what was not flushed, since only an abandoned file is closed that way. */
  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      target.close();
    }
  }

  private void drain() throws IOException {
    if (buffered > 0) {
      target.write(buffer, 0, buffered);
      buffered = 0;
    }
  }
}
