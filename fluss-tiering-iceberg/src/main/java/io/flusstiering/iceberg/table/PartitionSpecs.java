package io.flusstiering.iceberg.table;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** Reads partitioning as users write it: {@code region}, {@code day(ts)}, {@code bucket(8, id)}. */
public final class PartitionSpecs {
  private static final Pattern TRANSFORM =
      Pattern.compile("(\\w+)\\s*\\(\\s*(?:(\\d{1,9})\\s*,)?(.+)\\)", Pattern.DOTALL);

  private PartitionSpecs() {}

  /** Throws {@link IllegalArgumentException} for what it cannot read. */
  public static PartitionSpec parse(Schema schema, List<String> terms) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (String term : terms) {
      Matcher call = TRANSFORM.matcher(term.strip());
      if (schema.findField(term) != null || !call.matches()) {
        spec.identity(column(schema, term));
      } else {
        add(spec, call, column(schema, call.group(3)));
      }
    }
    return spec.build();
  }

  /** The field of {@code spec} that {@code term} describes. Throws as {@link #parse} does. */
  public static Optional<PartitionField> findField(PartitionSpec spec, String term) {
    PartitionField parsed = parse(spec.schema(), List.of(term)).fields().get(0);
    return spec.fields().stream().filter(field -> areEquivalent(field, parsed)).findFirst();
  }

  static boolean areEquivalent(PartitionField left, PartitionField right) {
    return left.sourceId() == right.sourceId()
        && left.transform().toString().equals(right.transform().toString());
  }

  private static void add(PartitionSpec.Builder spec, Matcher call, String column) {
    String width = call.group(2);
    switch (call.group(1).toLowerCase(Locale.ROOT) + (width == null ? "" : " n")) {
      case "identity" -> spec.identity(column);
      case "year", "years" -> spec.year(column);
      case "month", "months" -> spec.month(column);
      case "day", "days" -> spec.day(column);
      case "hour", "hours" -> spec.hour(column);
      case "bucket n" -> spec.bucket(column, Integer.parseInt(width));
      case "truncate n" -> spec.truncate(column, Integer.parseInt(width));
      default ->
          throw new IllegalArgumentException(
              "cannot partition by '"
                  + call.group()
                  + "'. Use a column, year(c), month(c), day(c), hour(c), bucket(n, c) or"
                  + " truncate(n, c).");
    }
  }

  private static String column(Schema schema, String written) {
    String name = written.strip().replaceAll("^`(.+)`$", "$1");
    List<String> columns = schema.columns().stream().map(Types.NestedField::name).toList();
    return Stream.concat(
            Stream.of(written, name).filter(columns::contains),
            columns.stream().filter(name::equalsIgnoreCase))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "cannot partition by '" + name + "'. The columns are " + columns + "."));
  }
}
