package io.flusstiering.sql;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/** Matches a column that the user has declared with one of those that a table offers. */
final class DeclaredColumn {
  private DeclaredColumn() {}

  static <C extends Enum<C>> C among(
      List<C> offered, Function<C, DataType> typeOf, String table, RowType.RowField declared) {
    C column =
        offered.stream()
            .filter(known -> known.name().equalsIgnoreCase(declared.getName()))
            .findFirst()
            .orElseThrow(
                () ->
                    new ValidationException(
                        "%s has no column '%s'. Declare any of %s."
                            .formatted(
                                table,
                                declared.getName(),
                                offered.stream()
                                    .map(
                                        c ->
                                            c.name().toLowerCase(Locale.ROOT)
                                                + " "
                                                + typeOf.apply(c))
                                    .toList())));
    DataType type = typeOf.apply(column);
    if (declared.getType().getTypeRoot() != type.getLogicalType().getTypeRoot()) {
      throw new ValidationException(
          "Column '%s' is declared as %s. Declare it as %s."
              .formatted(declared.getName(), declared.getType(), type));
    }
    return column;
  }
}
