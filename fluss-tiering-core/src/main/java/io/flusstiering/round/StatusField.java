package io.flusstiering.round;

import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The fields of a table's status, under the same names in JSON and in SQL. */
@SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
public enum StatusField {
  SOURCE_TABLE(String.class, status -> Optional.of(status.source())),
  TARGET_TABLE(String.class, status -> Optional.ofNullable(status.target())),
  STATE(String.class, status -> Optional.of(status.state().toString())),
  LAG_ROWS(Long.class, status -> Optional.ofNullable(status.lag()).map(Lag::rows)),
  LAG_SECONDS(
      Long.class, status -> Optional.ofNullable(status.lag()).map(lag -> lag.time().toSeconds())),
  SNAPSHOT_ID(Long.class, status -> commit(status).map(TableStatus.LastCommit::snapshotId)),
  COMMIT_TIME(Instant.class, status -> commit(status).map(TableStatus.LastCommit::time)),
  WATERMARK_TIME(Instant.class, status -> commit(status).map(TableStatus.LastCommit::watermark)),
  WRITE_PATH(String.class, status -> Optional.ofNullable(status.writePath()).map(WritePath::name)),
  FALLBACK_REASON(
      String.class,
      status ->
          Optional.ofNullable(status.writePath())
              .filter(path -> !path.batches())
              .map(WritePath::reason)),
  LAST_ERROR(String.class, status -> Optional.ofNullable(status.error()));

  private final Class<?> type;
  private final Function<TableStatus, Optional<?>> reader;

  StatusField(Class<?> type, Function<TableStatus, Optional<?>> reader) {
    this.type = type;
    this.reader = reader;
  }

  public Class<?> type() {
    return type;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public @Nullable Object read(TableStatus status) {
    return reader.apply(status).orElse(null);
  }

  private static Optional<TableStatus.LastCommit> commit(TableStatus status) {
    return Optional.ofNullable(status.commit());
  }
}
