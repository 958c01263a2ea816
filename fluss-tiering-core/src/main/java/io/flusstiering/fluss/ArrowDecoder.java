package io.flusstiering.fluss;

import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.BodyCompression;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.FieldNode;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.fluss.compression.FlussLZ4BlockInputStream;

/**
 * Points vectors at the contents of Arrow record batch messages. Unlike Arrow's own loader it takes
 * no new memory for a batch: every buffer is unpacked into one reused block, by one reused zstd
 * context.
 */
final class ArrowDecoder implements AutoCloseable {
  private static final int NO_COMPRESSION = -1;
  private static final int NOT_VALIDITY = -1;

  /** In place of a buffer's unpacked length, this says that packing would not have paid. */
  private static final long STORED = -1;

  private final ZstdDecompressCtx zstd = new ZstdDecompressCtx();
  private final ScratchBuffer unpacked;
  private final ScratchBuffer allValid;
  private final RecordBatch header = new RecordBatch();
  private final FieldNode node = new FieldNode();
  private final FieldNode.Vector nodes = new FieldNode.Vector();
  private final Buffer buffer = new Buffer();
  private final Buffer.Vector packed = new Buffer.Vector();

  /** The vectors and all their children, in the order of a message's nodes. */
  private final List<FieldVector> vectors = new ArrayList<>();

  /** Which node each of a message's buffers is the validity of, or {@link #NOT_VALIDITY}. */
  private int[] validityOf = {};

  private ArrowBuf[] buffers = {};
  private ByteBuffer source = ByteBuffer.allocate(0);
  private int body;
  private int codec;

  ArrowDecoder(BufferAllocator allocator) {
    unpacked = new ScratchBuffer(allocator);
    allValid = new ScratchBuffer(allocator);
  }

  /** Sets the vectors that the following messages are for. */
  void decodeInto(List<FieldVector> columns) {
    vectors.clear();
    columns.forEach(this::addWithChildren);
    validityOf =
        IntStream.range(0, vectors.size())
            .flatMap(
                node ->
                    IntStream.range(0, bufferCount(vectors.get(node)))
                        .map(i -> i == 0 ? node : NOT_VALIDITY))
            .toArray();
    buffers = new ArrowBuf[validityOf.length];
  }

  private void addWithChildren(FieldVector vector) {
    vectors.add(vector);
    vector.getChildrenFromFields().forEach(this::addWithChildren);
  }

  /** Validity, then offsets or values or both. */
  private static int bufferCount(FieldVector vector) {
    if (vector instanceof BaseVariableWidthVector) {
      return 3;
    }
    return vector instanceof StructVector ? 1 : 2;
  }

  /** Loads the message at a position of native memory. The vectors are valid until the next. */
  void load(ByteBuffer bytes, int position) throws IOException {
    // A message is a marker, the length of its header, the header and the body.
    int headerLength = bytes.getInt(position + 4);
    Message.getRootAsMessage(bytes.slice(position + 8, headerLength).order(ByteOrder.LITTLE_ENDIAN))
        .header(header);
    if (header.nodesLength() != vectors.size() || header.buffersLength() != buffers.length) {
      throw new IOException("A batch in the log does not have the columns of its schema");
    }
    BodyCompression compression = header.compression();
    source = bytes;
    body = position + 8 + headerLength;
    codec = compression == null ? NO_COMPRESSION : compression.codec();
    header.nodesVector(nodes);
    header.buffersVector(packed);
    makeRoom();
    unpackBuffers();
    loadVectors();
  }

  private void makeRoom() {
    long size = 0;
    for (int i = 0; i < buffers.length; i++) {
      size += padded(unpackedLength(packed.get(buffer, i)));
    }
    unpacked.reserve(Math.toIntExact(size + 8));
    long rows = 0;
    for (int i = 0; i < vectors.size(); i++) {
      rows = Math.max(rows, nodes.get(node, i).length());
    }
    if (allValid.reserve(Math.toIntExact(rows / 8 + 8))) {
      allValid.memory().setOne(0, allValid.memory().capacity());
    }
  }

  private void unpackBuffers() throws IOException {
    int used = 0;
    for (int i = 0; i < buffers.length; i++) {
      // Most columns have no nulls, and then a third or a half of the unpacking can be saved.
      if (validityOf[i] != NOT_VALIDITY && nodes.get(node, validityOf[i]).nullCount() == 0) {
        buffers[i] = allValid.memory();
      } else {
        int length = unpack(packed.get(buffer, i), used);
        buffers[i] = unpacked.memory().slice(used, length);
        used += padded(length);
      }
    }
  }

  private void loadVectors() {
    int first = 0;
    for (int i = 0; i < vectors.size(); i++) {
      FieldVector vector = vectors.get(i);
      int end = first + bufferCount(vector);
      nodes.get(node, i);
      vector.loadFieldBuffers(
          new ArrowFieldNode(node.length(), node.nullCount()),
          Arrays.asList(Arrays.copyOfRange(buffers, first, end)));
      first = end;
    }
  }

  /** Returns the unpacked length. */
  private int unpack(Buffer stored, int target) throws IOException {
    int length = unpackedLength(stored);
    int prefix = codec == NO_COMPRESSION ? 0 : Long.BYTES;
    int start = body + (int) stored.offset() + prefix;
    if (length > 0) {
      if (codec == NO_COMPRESSION || source.getLong(start - prefix) == STORED) {
        unpacked.view().put(target, source, start, length);
      } else if (decompress(start, (int) stored.length() - prefix, target, length) != length) {
        throw new IOException("A buffer in the log is shorter than it says");
      }
    }
    return length;
  }

  private int decompress(int start, int packedLength, int target, int length) throws IOException {
    if (codec == CompressionType.ZSTD) {
      return zstd.decompressDirectByteBuffer(
          unpacked.view(), target, length, source, start, packedLength);
    }
    try (InputStream lz4 = new FlussLZ4BlockInputStream(source.slice(start, packedLength))) {
      byte[] bytes = lz4.readNBytes(length);
      unpacked.view().put(target, bytes);
      return bytes.length;
    }
  }

  private int unpackedLength(Buffer stored) {
    if (codec == NO_COMPRESSION || stored.length() == 0) {
      return (int) stored.length();
    }
    long length = source.getLong(body + (int) stored.offset());
    return Math.toIntExact(length == STORED ? stored.length() - Long.BYTES : length);
  }

  private static int padded(int length) {
    return (length + 7) & ~7;
  }

  @Override
  public void close() {
    zstd.close();
    unpacked.close();
    allValid.close();
  }
}
