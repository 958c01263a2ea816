package io.flusstiering.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import io.airlift.compress.Compressor;
import io.airlift.compress.lz4.Lz4Compressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.OptionalInt;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Compresses whole pages. parquet-java's own codecs need Hadoop and start anew for each page. */
@FunctionalInterface
interface PageCompressor {
  List<CompressionCodecName> CODECS =
      List.of(
          CompressionCodecName.UNCOMPRESSED,
          CompressionCodecName.ZSTD,
          CompressionCodecName.SNAPPY,
          CompressionCodecName.GZIP,
          CompressionCodecName.LZ4_RAW);

  /** Fills the empty {@code out}. */
  void compress(Bytes page, Bytes out) throws IOException;

  /** The native memory held. */
  default long memory() {
    return 0;
  }

  /** Frees native memory until the next page. */
  default void release() {}

  static PageCompressor of(CompressionCodecName codec, OptionalInt level) {
    return switch (codec) {
      case UNCOMPRESSED -> (page, out) -> out.add(page.array, 0, page.size);
      case ZSTD -> new Zstandard(level.orElse(1));
      case SNAPPY -> PageCompressor::snappy;
      case GZIP -> (page, out) -> gzip(page, out, level.orElse(Deflater.DEFAULT_COMPRESSION));
      case LZ4_RAW -> lz4();
      default -> throw new IllegalArgumentException("Unsupported Parquet codec " + codec);
    };
  }

  private static void snappy(Bytes page, Bytes out) throws IOException {
    byte[] room = out.reserve(Snappy.maxCompressedLength(page.size));
    out.size = Snappy.compress(page.array, 0, page.size, room, 0);
  }

  private static void gzip(Bytes page, Bytes out, int level) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream(page.size / 2);
    try (OutputStream gzip =
        new GZIPOutputStream(packed, 8192) {
          {
            def.setLevel(level);
          }
        }) {
      gzip.write(page.array, 0, page.size);
    }
    out.add(packed.toByteArray(), 0, packed.size());
  }

  private static PageCompressor lz4() {
    Compressor lz4 = new Lz4Compressor();
    return (page, out) -> {
      byte[] room = out.reserve(lz4.maxCompressedLength(page.size));
      out.size = lz4.compress(page.array, 0, page.size, room, 0, room.length);
    };
  }

  /** Keeps one context, as setting one up costs more than a small page does. */
  final class Zstandard implements PageCompressor {
    private final int level;
    private @Nullable ZstdCompressCtx context;
    private int largestPage;

    private Zstandard(int level) {
      this.level = level;
    }

    @Override
    public void compress(Bytes page, Bytes out) {
      if (context == null) {
        context = new ZstdCompressCtx().setLevel(level);
      }
      largestPage = Math.max(largestPage, page.size);
      byte[] room = out.reserve(Zstd.compressBound(page.size));
      out.size = context.compressByteArray(room, 0, room.length, page.array, 0, page.size);
    }

    /** An estimate: zstd sizes its tables by the input, up to about a megabyte at low levels. */
    @Override
    public long memory() {
      return Math.min(4L * largestPage, 1 << 20);
    }

    @Override
    public void release() {
      if (context != null) {
        context.close();
        context = null;
        largestPage = 0;
      }
    }
  }
}
