package io.flusstiering.paimon.store;

import java.io.EOFException;
import java.io.IOException;
import org.apache.paimon.fs.SeekableInputStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;

/** Reads an object with one request for each run of bytes. */
final class S3Download extends SeekableInputStream {
  /** Reading past so many bytes is quicker than a new request, or a new connection. */
  private static final long SKIP_BYTES = 512 << 10;

  private final S3Object object;
  private final long length;
  private final byte[] single = new byte[1];
  private @Nullable ResponseInputStream<GetObjectResponse> body;
  private long bodyPosition;
  private long position;

  S3Download(S3Object object) throws IOException {
    this.object = object;
    body = object.get(0);
    length = body.response().contentLength();
  }

  @Override
  public void seek(long desired) {
    position = desired;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public int read() throws IOException {
    return read(single, 0, 1) < 0 ? -1 : single[0] & 0xff;
  }

  @Override
  public int read(byte[] bytes, int offset, int count) throws IOException {
    if (count == 0) {
      return 0;
    }
    if (position >= length) {
      return -1;
    }
    if (body == null || position < bodyPosition || position > bodyPosition + SKIP_BYTES) {
      close();
      body = object.get(position);
    } else {
      body.skipNBytes(position - bodyPosition);
    }
    bodyPosition = position;
    // Some of Paimon's readers take a short read for the end of the file.
    int wanted = (int) Math.min(count, length - position);
    if (body.readNBytes(bytes, offset, wanted) < wanted) {
      throw new EOFException(object + " is cut short");
    }
    position += wanted;
    bodyPosition = position;
    return wanted;
  }

  @Override
  public void close() throws IOException {
    ResponseInputStream<GetObjectResponse> open = body;
    body = null;
    if (open != null && length - bodyPosition > SKIP_BYTES) {
      open.abort();
    } else if (open != null) {
      open.close();
    }
  }
}
