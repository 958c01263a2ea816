package io.flusstiering.e2e.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.LakeValues;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.FlussCluster;
import io.flusstiering.testing.Pairs;
import io.flusstiering.testing.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;

/** A random Fluss table, its job, and the rows that the lake should have after each write. */
final class SourceModel implements AutoCloseable {
  static final String VALUE = "v";

  enum Kind {
    SERVICE_LOG,
    SERVICE_KEYED,
    MIRROR_LOG,
    MIRROR_KEYED,
    MERGED
  }

  final Kind kind;
  final TestTable table;
  final Rounds rounds;

  /** The key and {@link #VALUE}. */
  final List<String> columns;

  private final TestLake lake;
  private final Random random;
  private final AwkwardKeys keys;
  private final Map<String, String> lakeOptions;

  /** By the index of the key or, in a log table, by the version. */
  private final Map<Long, List<Object>> rows = new HashMap<>();

  private final Set<Integer> writtenKeys = new HashSet<>();
  private final NavigableMap<Long, List<List<Object>>> rowsByEndOffset =
      new TreeMap<>(Map.of(0L, List.of()));
  private long version = 1;

  SourceModel(TestLake lake, Random random) {
    this.lake = lake;
    this.random = random;
    kind = pick(List.of(Kind.values()));
    boolean isService = kind == Kind.SERVICE_LOG || kind == Kind.SERVICE_KEYED;
    AwkwardKeys drawn =
        pick(
            AwkwardKeys.ALL.stream()
                .filter(
                    each ->
                        lake == TestLake.PAIMON
                            || (isService ? each.fitsIcebergService() : each.fitsIceberg()))
                .toList());
    keys = isService && lake == TestLake.ICEBERG ? drawn.withoutEmptyValues() : drawn;
    // Fluss's bucket key and our option 'primary-key' are lists, and ours quotes with backticks.
    String key =
        pick(
            AwkwardKeys.COLUMN_NAMES.stream()
                .filter(
                    name ->
                        !(isKeyed() && name.contains(","))
                            && !(kind == Kind.MERGED && name.contains("`")))
                .toList());
    columns = List.of(key, VALUE);
    lakeOptions =
        Pairs.parse(
            lake == TestLake.PAIMON
                ? "snapshot.num-retained.min=1 snapshot.num-retained.max=1 "
                    + (kind == Kind.MIRROR_KEYED || kind == Kind.MERGED
                        ? pick(
                            List.of(
                                "",
                                "changelog-producer=lookup",
                                "changelog-producer=input",
                                "deletion-vectors.enabled=true"))
                        : "")
                : "history.expire.max-snapshot-age-ms=1 format-version=" + pick(List.of(2, 3)));
    Schema.Builder schema =
        Schema.newBuilder()
            .column(key, keys.type())
            .column(VALUE, DataTypes.STRING())
            .column("version", DataTypes.BIGINT())
            .column("deleted", DataTypes.BOOLEAN());
    if (kind == Kind.SERVICE_KEYED || kind == Kind.MIRROR_KEYED) {
      schema.primaryKey(key);
    }
    Map<String, String> properties =
        new HashMap<>(Map.of("table.datalake.enabled", String.valueOf(isService)));
    Map<String, String> options =
        Pairs.parse("lake.tiering.auto-compaction=false lake.tiering.auto-expire-snapshot=false");
    lakeOptions.forEach(
        (name, value) ->
            (isService ? properties : options)
                .put((isService ? lake.format() + "." : "target.option.") + name, value));
    if (kind == Kind.MERGED) {
      options.putAll(
          Map.of("primary-key", key, "ordering-column", "version", "delete.column", "deleted"));
    }
    // A cluster with Iceberg as its lake takes few key types.
    FlussCluster cluster = (isService ? lake : TestLake.PAIMON).cluster();
    table =
        TestTable.create(cluster, TestTable.describe(cluster, schema.build(), properties).build());
    rounds = isService ? Rounds.service(table, options) : Rounds.mirror(table, lake, options);
  }

  boolean isKeyed() {
    return kind != Kind.SERVICE_LOG && kind != Kind.MIRROR_LOG;
  }

  boolean hasDeletionVectors() {
    return lakeOptions.containsKey("deletion-vectors.enabled");
  }

  /** Writes some upserts, deletes and, into a merged table, late records. */
  void write() {
    List<GenericRow> upserts = new ArrayList<>();
    List<GenericRow> deletes = new ArrayList<>();
    for (int index : random.ints(4, 0, keys.values().size()).distinct().toArray()) {
      boolean deletesKey = isKeyed() && rows.containsKey((long) index) && random.nextInt(3) == 0;
      boolean isLate = kind == Kind.MERGED && !writtenKeys.add(index) && random.nextInt(4) == 0;
      GenericRow row =
          TestTable.row(
              keys.values().get(index), "v" + ++version, isLate ? 1L : version, deletesKey);
      (deletesKey && kind != Kind.MERGED ? deletes : upserts).add(row);
      if (!isLate) {
        rows.compute(
            isKeyed() ? index : version,
            (id, old) ->
                deletesKey ? null : Values.of(table.info().getRowType(), row).subList(0, 2));
      }
    }
    table.write(upserts);
    if (!deletes.isEmpty()) {
      table.delete(deletes);
    }
    rowsByEndOffset.put(table.endOffsets(), LakeValues.asHeldBy(lake, List.copyOf(rows.values())));
  }

  /** The sum of the buckets' log end offsets. */
  long getEndOffset() {
    return rowsByEndOffset.lastKey();
  }

  List<List<Object>> getRowsAt(long endOffset) {
    assertThat(rowsByEndOffset).as("the offsets at which a round can end").containsKey(endOffset);
    return rowsByEndOffset.get(endOffset);
  }

  private <T> T pick(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }

  @Override
  public void close() {
    rounds.close();
    table.close();
  }

  @Override
  public String toString() {
    return "%s with key '%s' %s and %s".formatted(kind, columns.get(0), keys.type(), lakeOptions);
  }
}
