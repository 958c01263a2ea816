package io.flusstiering.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.sink.SqlSession.Mode;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.testing.Pairs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One random query, statement and target table of {@link DifferentialTest}. */
final class DifferentialRun {
  /** Each selects a key, a value and a time. */
  private enum Query {
    CDC("SELECT id, amount, ts FROM orders"),
    FILTER("SELECT id, amount, ts FROM orders WHERE amount > 3"),
    OTHER_KEY("SELECT code, amount, ts FROM orders"),
    GROUP_BY("SELECT reference, SUM(amount), MAX(ts) FROM orders GROUP BY reference"),
    HAVING(
        "SELECT reference, COUNT(*), MIN(ts) FROM orders GROUP BY reference HAVING COUNT(*) < 2"),
    TOP_N(
        "SELECT n, amount, ts FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY amount DESC, ts) n FROM orders) WHERE n <= 3"),
    DEDUPLICATION(
        "SELECT reference, amount, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY reference ORDER BY ts DESC) n FROM orders) WHERE n = 1"),
    INNER_JOIN("SELECT o.id, c.amount, o.ts FROM orders o JOIN customers c ON o.reference = c.id"),
    LEFT_JOIN(
        "SELECT o.id, c.amount, o.ts FROM orders o LEFT JOIN customers c ON o.reference = c.id"),
    FULL_JOIN(
        "SELECT COALESCE(o.id, c.id), c.amount, COALESCE(o.ts, 0) FROM orders o FULL JOIN customers c ON o.id = c.id");

    private final String text;

    Query(String text) {
      this.text = text;
    }

    String selectColumns() {
      return "SELECT CAST(a AS INT) k, 'p' || CAST(MOD(a, 3) AS STRING) p, CAST(b AS BIGINT) v, CAST(c AS BIGINT) ts FROM (%s) q (a, b, c)"
          .formatted(text);
    }
  }

  private enum Statement {
    ALL_COLUMNS,
    FEWER_COLUMNS,
    COLUMN_LIST,
    STATEMENT_SET,
    OVERWRITE,
    STATIC_OVERWRITE,
    OWN_RULES
  }

  private static final List<String> PAIMON_RULES =
      List.of(
          "merge-engine=aggregation fields.v.aggregate-function=sum",
          "merge-engine=aggregation fields.v.aggregate-function=sum fields.ts.aggregate-function=max fields.ts.ignore-retract=true",
          "merge-engine=partial-update ignore-delete=true",
          "merge-engine=partial-update partial-update.remove-record-on-delete=true",
          "merge-engine=partial-update fields.ts.sequence-group=v",
          "merge-engine=first-row ignore-delete=true",
          "ignore-delete=true");
  private static final String OTHER_ROWS =
      "SELECT k, 'p' || CAST(MOD(k, 3) AS STRING) p, 'x' extra FROM (VALUES (0), (1), (3), (20)) other (k)";
  private static final String OTHER_QUERY =
      "SELECT id k, 'p' || CAST(MOD(id, 3) AS STRING) p, CAST(amount AS STRING) extra FROM customers WHERE amount > 1";

  private final Random random;
  private final SinkTable table;
  private final Statement statement;
  private final Query query;
  private final Mode mode;
  private final int parallelism;
  private final boolean isKeyed;
  private final boolean isPartitioned;
  private final boolean hasDefault;
  private final Map<String, String> tableOptions = new TreeMap<>();
  private final List<String> sinkOptions = new ArrayList<>();
  private final RandomChangelog orders;
  private final RandomChangelog customers;

  DifferentialRun(TestLake lake, long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    table = SinkTable.of(lake);
    boolean isPaimon = lake == TestLake.PAIMON;
    statement = Statement.values()[(int) (seed % (Statement.values().length - (isPaimon ? 0 : 1)))];
    // The changes of a join depend on timing, and with them the result of a merge engine.
    Query drawn =
        Query.values()[
            random.nextInt(
                statement == Statement.OWN_RULES
                    ? Query.INNER_JOIN.ordinal()
                    : Query.values().length)];
    // Flink cannot plan a streaming Top-N with the partition's filter on its rank.
    query =
        drawn == Query.TOP_N && statement == Statement.STATIC_OVERWRITE
            ? Query.DEDUPLICATION
            : drawn;
    mode =
        isOverwrite()
            ? pick(Mode.BATCH, Mode.STREAMING)
            : pick(Mode.BATCH, Mode.STREAMING, Mode.CHECKPOINTS, Mode.CHECKPOINTS);
    parallelism = 1 + random.nextInt(3);
    isKeyed =
        mode != Mode.BATCH
            || !(isOverwrite() || statement == Statement.FEWER_COLUMNS)
            || random.nextBoolean();
    isPartitioned = statement == Statement.STATIC_OVERWRITE || random.nextBoolean();
    hasDefault =
        (statement == Statement.FEWER_COLUMNS || statement == Statement.COLUMN_LIST)
            && random.nextBoolean();
    if (!isPaimon) {
      tableOptions.put("format-version", hasDefault ? "3" : pick("2", "3"));
    } else if (statement == Statement.OWN_RULES) {
      tableOptions.putAll(Pairs.parse(PAIMON_RULES.get(random.nextInt(PAIMON_RULES.size()))));
      tableOptions.put("changelog-producer", pick("none", "lookup"));
    } else if (isKeyed && !isOverwrite()) {
      tableOptions.put(
          "changelog-producer", pick("none", "input", "input", "lookup", "full-compaction"));
    }
    if (isKeyed
        && statement != Statement.OWN_RULES
        && statement != Statement.STATEMENT_SET
        && query.ordinal() <= Query.OTHER_KEY.ordinal()) {
      // In these queries the time of a key only grows and no value is null, so the rules keep the
      // result.
      sinkOptions.add(
          pick(
              "ordering-column=ts",
              "partial-update.mode=IGNORE_DEFAULTS",
              "partial-update.mode=KEEP_VALUES"));
    }
    if (random.nextBoolean()) {
      sinkOptions.add("sink.parallelism=" + (1 + random.nextInt(3)));
    }
    orders = RandomChangelog.generate(random, 8, 30);
    customers = RandomChangelog.generate(random, 4, 10);
  }

  void check() throws Exception {
    ExternalTables.create(table, isKeyed, isPartitioned, hasDefault, tableOptions);
    String rows = query.selectColumns();
    String absent = hasDefault ? "'" + ExternalTables.DEFAULT_EXTRA + "'" : "CAST(NULL AS STRING)";
    String wholeRows = "SELECT *, %s FROM (%s)".formatted(absent, rows);
    String oldRows =
        "SELECT k, p, CAST(-1 AS BIGINT), CAST(100 AS BIGINT), extra FROM (%s)"
            .formatted(OTHER_ROWS);
    String joined =
        "SELECT COALESCE(l.k, r.k), COALESCE(l.p, r.p), v, ts, COALESCE(extra, "
            + absent
            + ") FROM ("
            + rows
            + ") l FULL JOIN (%s) r ON l.k = r.k";
    String partition = "SELECT * FROM (%s) WHERE p = 'p0'".formatted(wholeRows);
    List<List<Object>> expected =
        switch (statement) {
          case ALL_COLUMNS -> insertAndSelect("INSERT INTO t " + wholeRows, wholeRows);
          case FEWER_COLUMNS -> insertAndSelect("INSERT INTO t " + rows, wholeRows);
          case COLUMN_LIST -> {
            openSink(Mode.BATCH).execute("INSERT INTO t (k, p, extra) " + OTHER_ROWS);
            yield insertAndSelect(
                "INSERT INTO t (k, p, v, ts) " + rows, joined.formatted(OTHER_ROWS));
          }
          case STATEMENT_SET ->
              insertAndSelect(
                  "EXECUTE STATEMENT SET BEGIN INSERT INTO t (k, p, v, ts) %s; INSERT INTO t (k, p, extra) %s; END"
                      .formatted(rows, OTHER_QUERY),
                  joined.formatted(OTHER_QUERY));
          case OVERWRITE -> {
            openSink(Mode.BATCH).execute("INSERT INTO t " + oldRows);
            yield overwrite("INSERT OVERWRITE t " + wholeRows, wholeRows, null);
          }
          case STATIC_OVERWRITE -> {
            openSink(Mode.BATCH).execute("INSERT INTO t " + oldRows);
            yield overwrite(
                "INSERT OVERWRITE t PARTITION (p = 'p0') SELECT k, v, ts, %s FROM (%s)"
                    .formatted(absent, partition),
                partition,
                "p0");
          }
          case OWN_RULES -> insertWithBothSinks("INSERT INTO t " + wholeRows);
        };
    assertThat(table.rows(ExternalTables.COLUMNS)).containsExactlyInAnyOrderElementsOf(expected);
    if (!tableOptions.getOrDefault("changelog-producer", "none").equals("none")) {
      assertThat(ExternalTables.replayChangelog(table))
          .as("changelog")
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Override
  public String toString() {
    return "%s of %s in %s at parallelism %d, keyed %s, partitioned %s, default %s, %s, %s"
        .formatted(
            statement,
            query,
            mode,
            parallelism,
            isKeyed,
            isPartitioned,
            hasDefault,
            tableOptions,
            sinkOptions);
  }

  private List<List<Object>> insertAndSelect(String insert, String select) throws Exception {
    openSink(mode).execute(insert);
    return openSources(Mode.BATCH, 1).query(select);
  }

  private List<List<Object>> overwrite(String insert, String select, String staticPartition)
      throws Exception {
    List<List<Object>> before = table.rows(ExternalTables.COLUMNS);
    int snapshotCount = table.snapshots().size();
    List<List<Object>> result = insertAndSelect(insert, select);
    assertThat(table.snapshots()).hasSize(snapshotCount + 1);
    Predicate<List<Object>> isReplaced =
        old ->
            !isPartitioned
                || old.get(1).equals(staticPartition)
                || result.stream().anyMatch(row -> row.get(1).equals(old.get(1)));
    return Stream.concat(result.stream(), before.stream().filter(isReplaced.negate())).toList();
  }

  /**
   * Returns what Paimon's sink, which refuses to run behind the upsert materializer, writes to an
   * equal table.
   */
  private List<List<Object>> insertWithBothSinks(String insert) throws Exception {
    openSink(mode).execute(insert);
    SinkTable reference = SinkTable.of(TestLake.PAIMON);
    ExternalTables.create(reference, isKeyed, isPartitioned, hasDefault, tableOptions);
    openSources(mode == Mode.BATCH ? Mode.BATCH : Mode.CHECKPOINTS, 1)
        .set("table.exec.sink.upsert-materialize", "NONE")
        .execute(
            "ADD JAR '%s'".formatted(ClassPath.lakeConnector("paimon")),
            "CREATE CATALOG paimon WITH ('type' = 'paimon', 'warehouse' = '%s')"
                .formatted(reference.warehouse().dir()),
            insert.replace("INTO t", "INTO paimon.db.t"));
    return reference.rows(ExternalTables.COLUMNS);
  }

  private SqlSession openSink(Mode sinkMode) {
    String columns =
        "(k INT, p STRING, v BIGINT, ts BIGINT%s%s) %s"
            .formatted(
                statement == Statement.FEWER_COLUMNS ? "" : ", extra STRING",
                isKeyed ? ", PRIMARY KEY (k, p) NOT ENFORCED" : "",
                statement == Statement.STATIC_OVERWRITE || (isPartitioned && parallelism == 2)
                    ? "PARTITIONED BY (p)"
                    : "");
    return openSources(sinkMode, parallelism)
        .declareSink(table, columns, sinkOptions.toArray(String[]::new));
  }

  private SqlSession openSources(Mode sourceMode, int sourceParallelism) {
    SqlSession session = new SqlSession(sourceMode, sourceParallelism);
    orders.declareIn(session, sourceMode, "orders");
    customers.declareIn(session, sourceMode, "customers");
    return session;
  }

  private boolean isOverwrite() {
    return statement == Statement.OVERWRITE || statement == Statement.STATIC_OVERWRITE;
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
