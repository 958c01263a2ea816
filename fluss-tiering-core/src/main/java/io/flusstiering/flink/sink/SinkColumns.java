package io.flusstiering.flink.sink;

import io.flusstiering.round.SinkInput;
import io.flusstiering.round.SinkStatement;
import io.flusstiering.round.TieringException;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** What can be said of a sink's columns before its lake is reached. */
public final class SinkColumns {
  private SinkColumns() {}

  /** Refuses what no lake can take, and spells the names as the type does. */
  public static SinkInput check(
      RowType type, @Nullable List<String> columnList, List<String> key, SinkStatement statement) {
    for (RowType.RowField column : type.getFields()) {
      if (!isStorable(column.getType())) {
        throw TieringException.permanent(
            "Column '%s' is %s, which the sink cannot write. Cast it, or leave it out."
                .formatted(column.getName(), column.getType().asSummaryString()));
      }
    }
    SinkInput input =
        new SinkInput(
            type,
            columnList == null ? type.getFieldNames() : spelt(columnList, type),
            spelt(key, type),
            columnList != null,
            statement);
    if (input.carried().isEmpty()) {
      throw TieringException.permanent("The sink has no column to write. Name at least one.");
    }
    if (!input.carried().containsAll(input.key())) {
      throw TieringException.permanent(
          "The columns %s do not include the primary key %s. Write it too."
              .formatted(input.carried(), input.key()));
    }
    return input;
  }

  private static List<String> spelt(List<String> names, RowType type) {
    return names.stream()
        .map(name -> spelt(name.strip(), type.getFieldNames()))
        .distinct()
        .toList();
  }

  private static String spelt(String name, List<String> columns) {
    List<String> alike = columns.stream().filter(name::equalsIgnoreCase).toList();
    if (alike.size() != 1 && !alike.contains(name)) {
      throw TieringException.permanent(
          "The sink has no column '%s'. Its columns are %s.".formatted(name, columns));
    }
    return alike.size() == 1 ? alike.get(0) : name;
  }

  private static boolean isStorable(LogicalType type) {
    if (type.is(LogicalTypeFamily.CONSTRUCTED) || type.is(LogicalTypeRoot.STRUCTURED_TYPE)) {
      return type.getChildren().stream().allMatch(SinkColumns::isStorable);
    }
    return type.is(LogicalTypeRoot.BOOLEAN)
        || type.isAnyOf(
            LogicalTypeFamily.NUMERIC,
            LogicalTypeFamily.CHARACTER_STRING,
            LogicalTypeFamily.BINARY_STRING)
        || (type.is(LogicalTypeFamily.DATETIME)
            && !type.is(LogicalTypeRoot.TIMESTAMP_WITH_TIME_ZONE));
  }
}
