package io.flusstiering.options;

import io.flusstiering.round.TieringException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A {@code database.table} name in which {@code *} stands for any characters. */
public record TablePattern(String database, String table) {

  static List<TablePattern> parseAll(String text) {
    List<TablePattern> patterns = Lists.split(text).stream().map(TablePattern::parse).toList();
    return patterns.isEmpty() ? List.of(parse(text)) : patterns;
  }

  private static TablePattern parse(String text) {
    String[] parts = text.replace("`", "").split("\\.", -1);
    if (parts.length != 2 || parts[0].isBlank() || parts[1].isBlank()) {
      throw TieringException.permanent(
          "Option 'tables' has '%s'. Write database.table, as in shop.orders, shop.* or *.*."
              .formatted(text));
    }
    return new TablePattern(parts[0].strip(), parts[1].strip());
  }

  public boolean matchesDatabase(String name) {
    return glob(database, Pattern.CASE_INSENSITIVE).matcher(name).matches();
  }

  public boolean matches(String databaseName, String tableName, boolean ignoreCase) {
    int flags = ignoreCase ? Pattern.CASE_INSENSITIVE : 0;
    return glob(database, flags).matcher(databaseName).matches()
        && glob(table, flags).matcher(tableName).matches();
  }

  public boolean isOneTable() {
    return !toString().contains("*");
  }

  private static Pattern glob(String glob, int flags) {
    return Pattern.compile(
        Arrays.stream(glob.split("\\*+", -1)).map(Pattern::quote).collect(Collectors.joining(".*")),
        flags);
  }

  @Override
  public String toString() {
    return database + "." + table;
  }
}
