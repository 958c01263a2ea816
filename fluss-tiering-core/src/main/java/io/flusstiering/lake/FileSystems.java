package io.flusstiering.lake;

import java.util.Locale;
import java.util.Set;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/** What a lake may count on from a file system. */
@PublicEvolving
public final class FileSystems {
  private static final Set<String> ATOMIC =
      Set.of("file", "hdfs", "viewfs", "webhdfs", "swebhdfs", "ofs", "o3fs");

  private FileSystems() {}

  /** Whether it is known that, of two files published under one name, only the first gets it. */
  public static boolean renamesAtomically(@Nullable String scheme) {
    return scheme == null || ATOMIC.contains(scheme.toLowerCase(Locale.ROOT));
  }

  /** Whether {@code location} is an absolute path or a {@code file:} URI. */
  public static boolean isLocal(String location) {
    return location.startsWith("/") || location.startsWith("file:");
  }
}
