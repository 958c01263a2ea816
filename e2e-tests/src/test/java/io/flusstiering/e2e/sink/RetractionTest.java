package io.flusstiering.e2e.sink;

import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.apache.flink.types.RowKind.UPDATE_AFTER;
import static org.apache.flink.types.RowKind.UPDATE_BEFORE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.FlussTieringSink;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.sink.SqlSession.Mode;
import io.flusstiering.testing.Pairs;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Before images and deletes, with column lists, merge options and Paimon's merge engines. */
class RetractionTest {
  private static final String KEYED =
      "(k INT, p STRING, v BIGINT, ts BIGINT, extra STRING, PRIMARY KEY (k, p) NOT ENFORCED)";
  private static final String FEWER_COLUMNS =
      "(k INT, p STRING, v BIGINT, ts BIGINT, PRIMARY KEY (k, p) NOT ENFORCED)";
  private static final String COUNTS =
      "SELECT k, 'p', COUNT(*), COUNT(*) FROM (VALUES (1), (1), (1), (2)) events (k) GROUP BY k";

  @Test
  void aggregationSubtractsBeforeImages() throws Exception {
    SinkTable table = createPaimonTable("merge-engine=aggregation fields.v.aggregate-function=sum");
    open(table, FEWER_COLUMNS).execute("INSERT INTO t " + COUNTS);
    assertThat(table.rows("k", "v")).containsExactlyInAnyOrder(List.of(1, 3L), List.of(2, 1L));
  }

  @Test
  void newAggregationTableSubtractsBeforeImages() throws Exception {
    SinkTable table = SinkTable.of(TestLake.PAIMON);
    open(
            table,
            FEWER_COLUMNS,
            "target.option.merge-engine=aggregation",
            "target.option.fields.v.aggregate-function=sum")
        .execute("INSERT INTO t " + COUNTS);
    assertThat(table.rows("k", "v")).containsExactlyInAnyOrder(List.of(1, 3L), List.of(2, 1L));
  }

  @Test
  void inputChangelogHasBeforeImages() throws Exception {
    SinkTable table = createPaimonTable("changelog-producer=input");
    open(table, KEYED)
        .execute(
            "INSERT INTO t VALUES (1, 'p', 9, 9, 'x')",
            "INSERT INTO t SELECT *, 'x' FROM (" + COUNTS + ")");
    assertThat(ExternalTables.replayChangelog(table))
        .containsExactlyInAnyOrder(List.of(1, "p", 3L, 3L, "x"), List.of(2, "p", 1L, 1L, "x"));
  }

  @ParameterizedTest
  @CsvSource({
    "merge-engine=partial-update, remove-record-on-delete",
    "merge-engine=first-row, ignore-delete",
    "merge-engine=partial-update fields.ts.sequence-group=v fields.v.aggregate-function=sum, loses retractions",
    "merge-engine=aggregation fields.v.aggregate-function=max, fields.v.ignore-retract"
  })
  void plannerRejectsRetractionsThatEngineCannotApply(String options, String advice)
      throws Exception {
    SinkTable table = createPaimonTable(options);
    List<Path> files = table.files();
    SqlSession session =
        open(table, KEYED).declareChangelog("cdc", List.of(Row.of(1, 1)), "id", "amount");
    assertThatThrownBy(
            () -> session.submit("INSERT INTO t (k, p, v) SELECT id, 'p', amount FROM cdc"))
        .hasStackTraceContaining("The query retracts rows")
        .hasStackTraceContaining(advice);
    assertThat(table.files()).isEqualTo(files);
  }

  @ParameterizedTest
  @EnumSource
  void rowLeavesHaving(TestLake lake) throws Exception {
    String query = COUNTS + " HAVING COUNT(*) < 2";
    for (String variant : List.of("column list", "ordering column", "fewer columns")) {
      SinkTable table = SinkTable.of(lake);
      if (variant.equals("ordering column")) {
        open(table, FEWER_COLUMNS, "ordering-column=ts").execute("INSERT INTO t " + query);
      } else if (variant.equals("column list")) {
        open(table, KEYED).execute("INSERT INTO t (k, p, v, ts) " + query);
      } else {
        ExternalTables.create(table, true, false, false, Map.of());
        open(table, FEWER_COLUMNS).execute("INSERT INTO t " + query);
      }
      assertThat(table.rows("k", "v")).as(variant).containsExactly(List.of(2, 1L));
    }
  }

  @ParameterizedTest
  @CsvSource({"PAIMON, true", "PAIMON, false", "ICEBERG, true", "ICEBERG, false"})
  void materializedUpdateKeepsOtherColumns(TestLake lake, boolean hasColumnList) throws Exception {
    SinkTable table = SinkTable.of(lake);
    open(table, KEYED)
        .execute("INSERT INTO t (k, p, extra) VALUES (1, 'p', 'lamp'), (2, 'p', 'desk')");
    List<Row> changes =
        List.of(
            Row.of(7, 1, 5),
            Row.of(8, 2, 5),
            Row.ofKind(UPDATE_BEFORE, 7, 1, 5),
            Row.ofKind(UPDATE_AFTER, 7, 1, 6),
            Row.ofKind(DELETE, 8, 2, 5));
    open(table, hasColumnList ? KEYED : FEWER_COLUMNS)
        .declareChangelog("cdc", changes, "id", "product", "stock")
        .execute(
            "INSERT INTO t %s SELECT product, 'p', stock, 0 FROM cdc"
                .formatted(hasColumnList ? "(k, p, v, ts)" : ""));
    List<Object> lamp = List.of(1, "lamp", 6L);
    assertThat(table.rows("k", "extra", "v"))
        .containsExactlyInAnyOrderElementsOf(
            hasColumnList ? List.of(lamp, Arrays.asList(2, "desk", null)) : List.of(lamp));
  }

  @ParameterizedTest
  @EnumSource
  void updateOfKeyWithOrderingColumnRemovesOldKey(TestLake lake) {
    SinkTable table = SinkTable.of(lake);
    Feed feed =
        new Feed()
            .add(INSERT, 1L, "a", "t1")
            .add(UPDATE_BEFORE, 1L, "a", "t1")
            .add(UPDATE_AFTER, 2L, "a", "t2");
    feed.add(UPDATE_BEFORE, 2L, "a", "t2").add(UPDATE_AFTER, 2L, "late", "t0");
    try (SinkJob job =
        SinkJob.start(feed, table.sink().primaryKey("id").option("ordering-column", "b"))) {
      job.commit();
    }
    table.assertHolds(List.of(List.of(2L, "a", "t2")));
  }

  @ParameterizedTest
  @EnumSource
  void afterImageRestoresRowAcrossSavepoint(TestLake lake) {
    SinkTable table = SinkTable.of(lake);
    FlussTieringSink sink =
        table
            .sink()
            .primaryKey("id")
            .option("partial-update.mode", "FILL_UNAVAILABLE")
            .option("partial-update.unavailable-value", "?");
    Feed feed =
        new Feed()
            .add(INSERT, 1L, "kept", "b1")
            .add(INSERT, 2L, "deleted", "b1")
            .add(UPDATE_BEFORE, 1L, "?", "b1")
            .add(DELETE, 2L, "?", "b1");
    String savepoint;
    try (SinkJob job = SinkJob.start(feed, sink)) {
      job.commit();
      savepoint = job.stop();
    }
    table.assertHolds(List.of());
    feed.add(UPDATE_AFTER, 1L, "?", "b2").add(INSERT, 2L, "?", "b2");
    try (SinkJob job = SinkJob.restore(savepoint, feed, sink)) {
      job.commit();
    }
    table.assertHolds(List.of(List.of(1L, "kept", "b2"), List.of(2L, "?", "b2")));
    assertThat(table.files()).noneMatch(file -> file.toString().contains("merge-retracted"));
  }

  @ParameterizedTest
  @EnumSource
  void deleteColumnRemovesWholeRowDespiteColumnList(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    open(table, KEYED, "delete.column=v", "delete.values=-1")
        .execute(
            "INSERT INTO t VALUES (1, 'p', 1, 1, 'lamp'), (2, 'p', 1, 1, 'desk')",
            "INSERT INTO t (k, p, v) VALUES (1, 'p', -1)");
    assertThat(table.rows("k")).containsExactly(List.of(2));
  }

  private static SinkTable createPaimonTable(String options) throws Exception {
    SinkTable table = SinkTable.of(TestLake.PAIMON);
    ExternalTables.create(table, true, false, false, Pairs.parse(options));
    return table;
  }

  private static SqlSession open(SinkTable table, String columns, String... options) {
    return new SqlSession(Mode.STREAMING, 2).declareSink(table, columns, options);
  }
}
