package io.flusstiering.paimon.store;

import java.util.Optional;
import org.apache.paimon.shade.guava30.com.google.common.cache.Cache;
import org.apache.paimon.shade.guava30.com.google.common.cache.CacheBuilder;

/**
 * The manifests and manifest lists that this process has lately written to S3. Each commit reads
 * those of the one before, and a name is never used for other content.
 */
final class SmallManifests {
  private static final int LARGEST_BYTES = 256 << 10;
  private static final int TOTAL_BYTES = 16 << 20;
  private static final Cache<S3Object, byte[]> KEPT =
      CacheBuilder.newBuilder()
          .maximumWeight(TOTAL_BYTES)
          .weigher((S3Object object, byte[] bytes) -> bytes.length)
          .build();

  private SmallManifests() {}

  static boolean takes(S3Object object, long length) {
    return length <= LARGEST_BYTES && object.key().matches(".*/manifest/manifest-[^/]+");
  }

  static void keep(S3Object object, byte[] bytes) {
    KEPT.put(object, bytes);
  }

  static Optional<byte[]> find(S3Object object) {
    return Optional.ofNullable(KEPT.getIfPresent(object));
  }
}
