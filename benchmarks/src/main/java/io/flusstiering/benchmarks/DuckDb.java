package io.flusstiering.benchmarks;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** An in-memory DuckDB on one thread, which downloads nothing. */
final class DuckDb {
  @FunctionalInterface
  interface Work<T> {
    T with(Statement statement) throws SQLException;
  }

  private DuckDb() {}

  static <T> T run(Work<T> work) {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute("SET threads = 1; SET autoinstall_known_extensions = false");
      return work.with(statement);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  static String literal(Path path) {
    return "'" + path.toString().replace("'", "''") + "'";
  }
}
