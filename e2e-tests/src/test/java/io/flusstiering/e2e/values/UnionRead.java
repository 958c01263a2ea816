package io.flusstiering.e2e.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.ClassPath;
import io.flusstiering.playground.JavaProcess;
import io.flusstiering.playground.SqlClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Fluss's union read of lake and log, in the Flink SQL client. */
final class UnionRead {
  private UnionRead() {}

  /** Reads tables that start with the columns {@code id} and {@code name}, in one batch query. */
  static void assertEqualsModel(TestLake lake, List<TestTable> tables) {
    String output =
        SqlClient.run(
            ClassPath.sqlClientWithFluss(lake.format()),
            SqlClient.createFlussCatalog(lake.cluster())
                + "SET 'execution.runtime-mode' = 'batch';\n"
                + query(tables));

    assertThat(SqlClient.rows(output)).containsExactlyInAnyOrderElementsOf(expected(tables));
  }

  /**
   * For a keyed Iceberg table, which Fluss reads only as a stream: the lake's rows, and then those
   * of the log. The log's part must hold only inserts.
   */
  static void assertStreamEqualsModel(TestLake lake, TestTable table) {
    List<List<String>> expected = expected(List.of(table));
    try (JavaProcess client =
        SqlClient.start(
            ClassPath.sqlClientWithFluss(lake.format()),
            SqlClient.createFlussCatalog(lake.cluster()) + query(List.of(table)),
            TestLake.scratch("sql"))) {
      client.await(
          "all rows", Duration.ofMinutes(4), () -> withoutKind(client).containsAll(expected));

      assertThat(withoutKind(client)).containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  private static List<List<String>> withoutKind(JavaProcess client) {
    return SqlClient.rows(client.output()).stream().map(row -> row.subList(1, row.size())).toList();
  }

  private static String query(List<TestTable> tables) {
    return tables.stream()
        .map(table -> "SELECT '%1$s' AS t, id, name FROM fluss.%1$s".formatted(table.path()))
        .collect(Collectors.joining(" UNION ALL ", "", ";\n"));
  }

  private static List<List<String>> expected(List<TestTable> tables) {
    List<List<String>> rows = new ArrayList<>();
    for (TestTable table : tables) {
      for (List<Object> row : table.expected()) {
        rows.add(List.of(table.path().toString(), row.get(0).toString(), row.get(1).toString()));
      }
    }
    return rows;
  }
}
