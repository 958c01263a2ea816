package io.flusstiering.engine.inspection;

import io.flusstiering.engine.columns.ColumnMapping;
import io.flusstiering.fluss.SliceReader;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.round.Verdict;
import io.flusstiering.verify.Comparison;
import io.flusstiering.verify.Fingerprint;
import io.flusstiering.verify.LakeRows;
import io.flusstiering.verify.Matcher;
import io.flusstiering.verify.Sighting;
import io.flusstiering.verify.Sighting.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.row.InternalRow;

/** One comparison of a lake table with the logs that Fluss holds of it. */
final class TableComparison {
  private final LakeTable lake;
  private final SliceReader reader;
  private final ColumnMapping mapping;
  private final boolean keyed;
  private final boolean partitioned;

  /** False if the lake lacks a partition column, so that a row's partition cannot be told. */
  private final boolean traceable;

  private final RowIdentity inFluss;
  private final RowIdentity inLake;

  /** A log's place here is the number of its part. One more part takes rows of no known bucket. */
  private final List<HeldLog> logs;

  private final Set<String> recreated;

  /** The parts that have shown rows with the same partition values. */
  private final Map<Fingerprint, Partition> partitions = new HashMap<>();

  /** The parts of one Fluss partition by their bucket, and whether all are whole. */
  private static final class Partition {
    final Map<Integer, Integer> parts = new HashMap<>();
    boolean whole = true;

    /** Whether the lake also has rows of a dropped partition of the same name. */
    boolean isRecreated;
  }

  TableComparison(
      TableInfo info,
      LakeTable lake,
      ColumnMapping mapping,
      SliceReader reader,
      List<HeldLog> logs,
      Set<String> recreated) {
    this.recreated = recreated;
    this.lake = lake;
    this.reader = reader;
    this.mapping = mapping;
    this.logs = logs;
    keyed = info.hasPrimaryKey();
    partitioned = !mapping.lakeNames(info.getPartitionKeys()).isEmpty();
    inFluss = new RowIdentity(info, mapping, mapping.rowType(), lake.columns());
    inLake = new RowIdentity(info, mapping, lake.columns(), mapping.rowType());
    traceable = mapping.lakeNames(info.getPartitionKeys()).size() == info.getPartitionKeys().size();
  }

  Verdict run(Path tempDirectory) throws IOException {
    Matcher matched = match(tempDirectory);
    Map<Fingerprint, String> words = describeSamples(matched);
    List<Verdict.Part> parts = new ArrayList<>();
    matched
        .tallies()
        .forEach(
            (part, tally) ->
                parts.add(
                    tally.toPart(
                        part < logs.size() ? logs.get(part).name() : "no known bucket",
                        key -> words.getOrDefault(key, "a row that has gone since"))));
    return new Verdict(parts, matched.unjudged() == 0 ? List.of() : List.of(unjudged(matched)));
  }

  long countRowsNotInFluss(Path tempDirectory) throws IOException {
    Matcher matched = match(tempDirectory);
    return matched.unjudged()
        + matched.tallies().values().stream()
            .map(tally -> tally.toPart("", key -> ""))
            .mapToLong(part -> part.extra() + part.changed())
            .sum();
  }

  private Matcher match(Path tempDirectory) throws IOException {
    try (Comparison comparison =
        new Comparison(tempDirectory, logs.stream().mapToLong(HeldLog::committed).sum())) {
      addFluss(comparison);
      LakeRows.scan(lake, row -> comparison.add(stored(row)));
      return comparison.match();
    }
  }

  /** A recreated partition's log repeats the old one's offsets, so there the values count too. */
  private Fingerprint getKey(RowIdentity side, InternalRow row) throws IOException {
    Fingerprint key = side.key(row);
    Partition partition = keyed || recreated.isEmpty() ? null : partitions.get(side.partition(row));
    return partition != null && partition.isRecreated
        ? new Fingerprint(key.high() + side.values(row), key.low())
        : key;
  }

  private void addFluss(Comparison comparison) throws IOException {
    Map<String, Partition> byName = new HashMap<>();
    for (int part = 0; part < logs.size(); part++) {
      HeldLog log = logs.get(part);
      Partition partition = byName.computeIfAbsent(log.partition().name(), name -> new Partition());
      partition.parts.put(log.bucket().id(), part);
      partition.isRecreated = recreated.contains(log.partition().name());
      partition.whole &= log.isWhole() && traceable && !partition.isRecreated;
      if (!partitioned) {
        partitions.put(inFluss.partition(new GenericRow(0)), partition);
      }
      int number = part;
      log.replay(
          reader,
          mapping,
          (kind, row) -> {
            partitions.putIfAbsent(inFluss.partition(row), partition);
            comparison.add(new Sighting(kind, getKey(inFluss, row), inFluss.values(row), number));
          });
    }
  }

  private Sighting stored(InternalRow row) throws IOException {
    Partition partition = partitions.get(inLake.partition(row));
    int part =
        partition == null
            ? logs.size()
            : partition.parts.getOrDefault(inLake.bucket(row), logs.size());
    boolean mustBeHeld =
        partition != null
            && !partition.isRecreated
            && (partition.whole
                || (inLake.hasPlace()
                    && part < logs.size()
                    && inLake.offset(row) >= logs.get(part).start()));
    return new Sighting(
        mustBeHeld ? Kind.STORED : Kind.STORED_MAYBE_OLD,
        getKey(inLake, row),
        inLake.values(row),
        part);
  }

  /** Only fingerprints were kept, so the few rows that are shown are read once more. */
  private Map<Fingerprint, String> describeSamples(Matcher matched) throws IOException {
    Set<Fingerprint> wanted = new HashSet<>();
    Map<Fingerprint, String> words = new HashMap<>();
    for (var tally : matched.tallies().entrySet()) {
      if (wanted.addAll(tally.getValue().sampleKeys()) && tally.getKey() < logs.size()) {
        logs.get(tally.getKey())
            .replay(reader, mapping, (kind, row) -> describe(inFluss, row, wanted, words));
      }
    }
    if (!wanted.isEmpty()) {
      LakeRows.scan(lake, row -> describe(inLake, row, wanted, words));
    }
    return words;
  }

  private void describe(
      RowIdentity side, InternalRow row, Set<Fingerprint> wanted, Map<Fingerprint, String> words)
      throws IOException {
    Fingerprint key = getKey(side, row);
    if (wanted.remove(key)) {
      words.put(key, side.describe(row));
    }
  }

  private String unjudged(Matcher matched) {
    return String.format(
        Locale.ROOT,
        "%,d rows of the lake, since Fluss no longer holds them as they were tiered: %s",
        matched.unjudged(),
        keyed
            ? "they have changed since, or their partition is gone."
            : "their log has expired or was skipped, or their partition is gone.");
  }
}
