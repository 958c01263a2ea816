package io.flusstiering.engine.tiering;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import io.flusstiering.round.Bucket;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.fluss.metadata.TableInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The partitions that Fluss has dropped while their rows stay in the lake. Fluss drops a partition
 * whether or not it is tiered, and keeps no trace of it, so each gets a file beside the lake table.
 * docs/formats.md has the format.
 */
public final class DroppedPartitions {
  private static final Logger LOG = LoggerFactory.getLogger(DroppedPartitions.class);
  private static final String DIRECTORY = "dropped-partitions";
  private static final String VERSION = "1";
  private static final String TIERED = ".tiered";
  private static final String UNCONFIRMED = ".unconfirmed";
  private static final Duration WARNING_RETENTION = Duration.ofDays(7);
  private static final int MAX_WARNINGS = 10;

  /**
   * The buckets and log end offsets that a plan has seen.
   *
   * @param expiresMillis until when no more than one round can have been missed
   */
  public record Observation(
      Map<Bucket, FlussCatalog.Partition> buckets, Map<Bucket, Long> ends, long expiresMillis) {
    public static final Observation NONE = new Observation(Map.of(), Map.of(), 0);
  }

  private record Partition(long id, String name, boolean isTiered, String warning) {}

  private final TableInfo info;
  private final @Nullable TableFiles files;
  private final String prefix;

  public DroppedPartitions(TableInfo info, LakeTable lake) {
    this.info = info;
    files = info.isPartitioned() ? lake.files().orElse(null) : null;
    prefix = Targets.source(info) + "_";
  }

  /** The snapshot property that names the partitions of {@code offsets}. */
  static String formatNames(
      Map<Bucket, FlussCatalog.Partition> buckets, Map<Bucket, Long> offsets) {
    return buckets.entrySet().stream()
        .filter(
            entry -> entry.getKey().partitionId() != null && offsets.containsKey(entry.getKey()))
        .map(
            entry ->
                entry.getKey().partitionId()
                    + "="
                    + URLEncoder.encode(entry.getValue().name(), UTF_8))
        .distinct()
        .collect(Collectors.joining(","));
  }

  /**
   * Stores each partition that has gone since the last commit or plan, and logs those that may lack
   * rows.
   */
  void record(
      Set<Bucket> current, Map<Bucket, Long> tiered, Map<String, String> recorded, Observation last)
      throws IOException {
    for (Partition partition : findUnrecorded(current, tiered, recorded, last)) {
      if (!partition.isTiered) {
        LOG.warn("Table {}: {}", info.getTablePath(), partition.warning);
      }
      write(
          prefix
              + partition.id
              + "_"
              + digest(partition.name)
              + (partition.isTiered ? TIERED : UNCONFIRMED),
          partition.warning);
    }
  }

  /** A sentence for each partition that was dropped lately and may lack rows. */
  public List<String> listWarnings(
      Set<Bucket> current, Map<Bucket, Long> tiered, Map<String, String> recorded)
      throws IOException {
    List<String> warnings = new ArrayList<>();
    findUnrecorded(current, tiered, recorded, Observation.NONE).stream()
        .limit(MAX_WARNINGS)
        .forEach(partition -> warnings.add(partition.warning));
    long oldestMillis = System.currentTimeMillis() - WARNING_RETENTION.toMillis();
    for (TableFiles.Entry file : listFiles()) {
      if (file.name().endsWith(UNCONFIRMED)
          && file.modifiedMillis() > oldestMillis
          && warnings.size() < MAX_WARNINGS) {
        try (InputStream in = Objects.requireNonNull(files).open(DIRECTORY + "/" + file.name())) {
          new String(in.readAllBytes(), UTF_8).lines().skip(1).forEach(warnings::add);
        }
      }
    }
    return warnings;
  }

  /** The names of current partitions whose lake rows include those of a dropped one. */
  public Set<String> findRecreated(
      Map<Bucket, FlussCatalog.Partition> current, Map<String, String> recorded)
      throws IOException {
    Set<String> digests =
        listFiles().stream()
            .map(file -> file.name().split("[_.]", -1)[2])
            .collect(Collectors.toCollection(HashSet::new));
    Map<Long, String> dropped = parseNames(recorded);
    current.keySet().forEach(bucket -> dropped.remove(bucket.partitionId()));
    dropped.values().forEach(name -> digests.add(digest(name)));
    return current.values().stream()
        .map(FlussCatalog.Partition::name)
        .distinct()
        .filter(name -> digests.contains(digest(name)))
        .collect(Collectors.toSet());
  }

  /** Ends the warnings. */
  public void acknowledge() throws IOException {
    for (TableFiles.Entry file : listFiles()) {
      if (file.name().endsWith(UNCONFIRMED)) {
        write(file.name().replace(UNCONFIRMED, TIERED), "");
        Objects.requireNonNull(files).delete(DIRECTORY + "/" + file.name());
      }
    }
  }

  /** For a lake table that no longer has rows of dropped partitions. */
  public void clear() throws IOException {
    for (TableFiles.Entry file : listFiles()) {
      Objects.requireNonNull(files).delete(DIRECTORY + "/" + file.name());
    }
  }

  private List<Partition> findUnrecorded(
      Set<Bucket> current, Map<Bucket, Long> tiered, Map<String, String> recorded, Observation last)
      throws IOException {
    Map<Long, List<Bucket>> dropped =
        Stream.concat(tiered.keySet().stream(), last.buckets.keySet().stream())
            .filter(bucket -> bucket.partitionId() != null && !current.contains(bucket))
            .distinct()
            .sorted(Comparator.comparingInt(Bucket::id))
            .collect(Collectors.groupingBy(Bucket::partitionId, TreeMap::new, Collectors.toList()));
    if (dropped.isEmpty()) {
      return List.of();
    }
    listFiles().forEach(file -> dropped.remove(Long.valueOf(file.name().split("_", -1)[1])));
    Map<Long, String> names = parseNames(recorded);
    last.buckets.forEach((bucket, partition) -> names.put(bucket.partitionId(), partition.name()));
    return dropped.entrySet().stream()
        .map(
            entry ->
                describe(
                    entry.getKey(),
                    names.getOrDefault(entry.getKey(), ""),
                    entry.getValue(),
                    tiered,
                    last))
        .toList();
  }

  private static Partition describe(
      long id, String name, List<Bucket> buckets, Map<Bucket, Long> tiered, Observation last) {
    boolean isTiered =
        System.currentTimeMillis() < last.expiresMillis
            && buckets.stream()
                .allMatch(
                    bucket ->
                        tiered.getOrDefault(bucket, 0L)
                            >= last.ends.getOrDefault(bucket, Long.MAX_VALUE));
    String offsets =
        buckets.stream()
            .map(
                bucket ->
                    "bucket %d at %d%s"
                        .formatted(
                            bucket.id(),
                            tiered.getOrDefault(bucket, 0L),
                            last.ends.containsKey(bucket) ? " of " + last.ends.get(bucket) : ""))
            .collect(Collectors.joining(", "));
    return new Partition(
        id,
        name,
        isTiered,
        "Fluss has dropped the partition %s, which may not have been fully tiered. Its last known offsets in the lake: %s."
            .formatted(name.isEmpty() ? "with id " + id : name, offsets));
  }

  private static Map<Long, String> parseNames(Map<String, String> recorded) {
    Map<Long, String> names = new HashMap<>();
    Stream.ofNullable(recorded.get(Marks.PARTITIONS))
        .flatMap(text -> Stream.of(text.split(",")))
        .map(entry -> entry.split("=", 2))
        .forEach(entry -> names.put(Long.valueOf(entry[0]), URLDecoder.decode(entry[1], UTF_8)));
    return names;
  }

  private void write(String name, String warning) throws IOException {
    if (files != null) {
      try (OutputStream out = files.create(DIRECTORY + "/" + name)) {
        out.write((VERSION + "\n" + warning).getBytes(UTF_8));
      }
    }
  }

  private List<TableFiles.Entry> listFiles() throws IOException {
    return files == null
        ? List.of()
        : files.list(DIRECTORY).stream().filter(file -> file.name().startsWith(prefix)).toList();
  }

  private static String digest(String name) {
    return UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString();
  }
}
