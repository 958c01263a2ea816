package io.flusstiering.sql;

import io.flusstiering.options.MergeOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.TieringException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/** A sink's CREATE TABLE, in the terms of the builder. */
record DeclaredTable(ObjectIdentifier name, ResolvedCatalogTable table) {
  RowType rowType() {
    return (RowType) table.getResolvedSchema().toPhysicalRowDataType().getLogicalType();
  }

  List<String> primaryKey() {
    return table
        .getResolvedSchema()
        .getPrimaryKey()
        .map(UniqueConstraint::getColumns)
        .orElse(List.of());
  }

  /** The WITH clause, and what the rest of the statement stands for. */
  Map<String, String> options() {
    Map<String, String> options = new HashMap<>(table.getOptions());
    options.remove(FactoryUtil.CONNECTOR.key());
    options.remove(FactoryUtil.SINK_PARALLELISM.key());
    addClause(options, MergeOptions.PRIMARY_KEY, "PRIMARY KEY", primaryKey());
    addClause(options, Options.PARTITION_BY, "PARTITIONED BY", table.getPartitionKeys());
    if (given(Options.PATH).isEmpty()) {
      addDefault(options, Options.TARGET_DATABASE, name.getDatabaseName());
      addDefault(options, Options.TARGET_TABLE, name.getObjectName());
    }
    return options;
  }

  Optional<Integer> parallelism() {
    Optional<String> given = given(FactoryUtil.SINK_PARALLELISM);
    if (given.isPresent() && !given.get().matches("[1-9]\\d{0,4}")) {
      throw TieringException.permanent(
          "Option 'sink.parallelism' cannot be '%s'. Give a whole number above zero."
              .formatted(given.get()));
    }
    return given.map(Integer::valueOf);
  }

  Optional<String> given(ConfigOption<?> option) {
    return table.getOptions().entrySet().stream()
        .filter(entry -> Options.canonical(entry.getKey()).equals(option.key()))
        .map(entry -> entry.getValue().strip())
        .findFirst();
  }

  private void addDefault(Map<String, String> options, ConfigOption<?> option, String value) {
    if (given(option).isEmpty()) {
      options.put(option.key(), value);
    }
  }

  private void addClause(
      Map<String, String> options, ConfigOption<?> option, String clause, List<String> columns) {
    if (columns.isEmpty()) {
      return;
    }
    String list = String.join(",", columns);
    if (given(option).filter(value -> !bare(value).equalsIgnoreCase(bare(list))).isPresent()) {
      throw TieringException.permanent(
          "Option '%s' differs from the table's %s %s. Give only one."
              .formatted(option.key(), clause, columns));
    }
    addDefault(options, option, list);
  }

  private static String bare(String list) {
    return list.replaceAll("[`\\s]", "").replace(';', ',');
  }
}
