package io.flusstiering.e2e.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.sink.SqlSession.Mode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Schema evolution, column defaults and {@code CREATE TABLE AS}. */
class TargetSchemaTest {
  @ParameterizedTest
  @EnumSource
  void addsAndWidensColumnsOnlyIfAsked(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    open(table, "(id INT, amount INT, name STRING)").execute("INSERT INTO t VALUES (1, 1, 'a')");
    List<Path> files = table.files();
    assertThatThrownBy(
            () -> open(table, "(id INT, amuont INT)").execute("INSERT INTO t VALUES (2, 2)"))
        .hasStackTraceContaining(
            "no column 'amuont'. Did you mean 'amount'? To add the column, set 'schema-evolution'");
    String wider = "(id INT, amount BIGINT, added INT)";
    assertThatThrownBy(
            () ->
                open(table, wider, "schema-evolution=add-columns")
                    .execute("INSERT INTO t VALUES (2, 2, 2)"))
        .hasStackTraceContaining("set 'schema-evolution' to widen");
    assertThat(table.files()).isEqualTo(files);

    open(table, "(id INT, added INT)", "Schema_Evolution= ADD_COLUMNS ")
        .execute("INSERT INTO t VALUES (2, 2)");
    open(table, wider, "schema-evolution=widen").execute("INSERT INTO t VALUES (3, 5000000000, 3)");
    assertThat(table.rows("id", "amount", "added"))
        .containsExactlyInAnyOrder(
            Arrays.asList(1, 1L, null), Arrays.asList(2, null, 2), List.of(3, 5_000_000_000L, 3));
  }

  @Test
  void omittedIcebergColumnGetsWriteDefault() throws Exception {
    SinkTable table = SinkTable.of(TestLake.ICEBERG);
    ExternalTables.create(table, false, false, true, Map.of("format-version", "3"));
    open(table, "(k INT)").execute("INSERT INTO t VALUES (1)");
    open(table, "(k INT, extra STRING)")
        .execute("INSERT INTO t (k) VALUES (2)", "INSERT INTO t VALUES (3, CAST(NULL AS STRING))");
    assertThat(table.rows("k", "extra"))
        .containsExactlyInAnyOrder(
            List.of(1, ExternalTables.DEFAULT_EXTRA),
            List.of(2, ExternalTables.DEFAULT_EXTRA),
            Arrays.asList(3, null));
  }

  @ParameterizedTest
  @EnumSource
  void tableAsNeverAppendsUnlessAsked(TestLake lake) throws Exception {
    SinkTable table = SinkTable.of(lake);
    String source =
        "CREATE TABLE numbers (id INT) WITH ('connector' = 'datagen', 'number-of-rows' = '220')";
    String fromValues =
        "CREATE OR REPLACE TABLE copy WITH (%s) AS SELECT * FROM (VALUES (1), (CAST(NULL AS INT))) v (id) WHERE id IS NULL OR id > 0"
            .formatted(SqlSession.formatOptions(table));
    SqlSession session = new SqlSession(Mode.BATCH, 2);
    session.execute(source, fromValues, "INSERT INTO copy VALUES (2)");
    assertThatThrownBy(() -> session.execute(fromValues))
        .hasStackTraceContaining("Set 'save-mode' to overwrite");
    for (String verb : List.of("CREATE", "CREATE OR REPLACE")) {
      String statement =
          "%s TABLE copy WITH (%s) AS SELECT * FROM numbers"
              .formatted(verb, SqlSession.formatOptions(table));
      assertThatThrownBy(() -> new SqlSession(Mode.BATCH, 2).execute(source, statement))
          .hasStackTraceContaining("Set 'save-mode' to overwrite");
    }
    assertThatThrownBy(
            () ->
                new SqlSession(Mode.BATCH, 2)
                    .set("table.rtas-ctas.atomicity-enabled", "true")
                    .execute(fromValues))
        .hasStackTraceContaining("Set 'save-mode' to overwrite");
    assertThat(table.rows("id")).hasSize(3);

    String replace =
        "CREATE OR REPLACE TABLE copy WITH (%s) AS SELECT * FROM numbers"
            .formatted(SqlSession.formatOptions(table, "save-mode=overwrite"));
    session.execute(replace, replace);
    assertThat(table.rows("id")).hasSize(220);
  }

  private static SqlSession open(SinkTable table, String columns, String... options) {
    return new SqlSession(Mode.BATCH, 2).declareSink(table, columns, options);
  }
}
