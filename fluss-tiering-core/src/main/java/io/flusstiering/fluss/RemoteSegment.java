package io.flusstiering.fluss;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.fluss.fs.FSDataInputStream;
import org.apache.fluss.fs.FsPath;
import org.apache.fluss.record.LogRecordBatchFormat;
import org.apache.fluss.remote.RemoteLogFetchInfo;
import org.apache.fluss.remote.RemoteLogSegment;
import org.apache.fluss.utils.FlussPaths;

/**
 * A log segment in remote storage. It is streamed from the wanted position, so a round that needs a
 * little of a gigabyte downloads a little, and nothing touches the local disk.
 */
final class RemoteSegment implements Closeable {
  private static final int CHUNK_BYTES = 1 << 20;

  private final FsPath file;
  private final FSDataInputStream in;
  private byte[] bytes = new byte[CHUNK_BYTES];
  private int buffered;
  private long unread;

  /** Opens the first segment that the server has pointed to. */
  RemoteSegment(RemoteLogFetchInfo info) throws IOException {
    RemoteLogSegment segment = info.remoteLogSegmentList().get(0);
    file =
        FlussPaths.remoteLogSegmentFile(
            FlussPaths.remoteLogSegmentDir(
                new FsPath(info.remoteLogTabletDir()), segment.remoteLogSegmentId()),
            segment.remoteLogStartOffset());
    unread = (long) segment.segmentSizeInBytes() - info.firstStartPos();
    in = file.getFileSystem().open(file);
    try {
      in.seek(info.firstStartPos());
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  boolean hasMore() {
    return unread > 0 || buffered > 0;
  }

  LogChunk next(ScratchBuffer into) throws IOException {
    if (buffered >= LogRecordBatchFormat.LOG_OVERHEAD) {
      int size = LogChunk.batchSize(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), 0);
      bytes = size > bytes.length ? Arrays.copyOf(bytes, size) : bytes;
    }
    int wanted = (int) Math.min(bytes.length - buffered, unread);
    if (wanted == 0 || in.readNBytes(bytes, buffered, wanted) < wanted) {
      throw new EOFException("The remote log segment " + file + " is cut short");
    }
    unread -= wanted;
    buffered += wanted;
    into.reserve(buffered);
    LogChunk chunk = LogChunk.of(into.view().put(0, bytes, 0, buffered), buffered);
    buffered -= chunk.length();
    System.arraycopy(bytes, chunk.length(), bytes, 0, buffered);
    return chunk;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
