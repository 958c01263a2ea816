package io.flusstiering.engine.tiering;

import io.flusstiering.fluss.FlussCatalog;
import io.flusstiering.options.TablePattern;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the Fluss tables that a mirror's patterns name. */
public final class TableFinder {
  private static final Logger LOG = LoggerFactory.getLogger(TableFinder.class);

  private record Name(String database, String table) {}

  private final FlussCatalog catalog;
  private final List<TablePattern> patterns;
  private final boolean mustExist;
  private final Map<Name, SourceTable> identified = new ConcurrentHashMap<>();
  private final Set<TablePattern> awaited = ConcurrentHashMap.newKeySet();

  public TableFinder(FlussCatalog catalog, List<TablePattern> patterns, boolean mustExist) {
    this.catalog = catalog;
    this.patterns = patterns;
    this.mustExist = mustExist;
  }

  public Set<SourceTable> find() throws IOException {
    List<Name> all = new ArrayList<>();
    for (String database : catalog.databases()) {
      if (patterns.stream().anyMatch(pattern -> pattern.matchesDatabase(database))) {
        catalog.tables(database).forEach(table -> all.add(new Name(database, table)));
      }
    }
    Set<Name> chosen = new HashSet<>();
    patterns.forEach(pattern -> chosen.addAll(matching(pattern, all)));
    identified.keySet().retainAll(chosen);
    Set<SourceTable> tables = new HashSet<>();
    for (Name name : chosen) {
      SourceTable table = identified.get(name);
      if (table == null) {
        table =
            catalog.find(name.database(), name.table()).map(FlussCatalog::identify).orElse(null);
      }
      if (table != null) {
        identified.put(name, table);
        tables.add(table);
      }
    }
    return tables;
  }

  /** The name may belong to another table by now. */
  void lookAgain(SourceTable table) {
    identified.remove(new Name(table.database(), table.name()));
  }

  /** Fluss tells letter cases apart, so the case as typed wins where it matches anything. */
  private List<Name> matching(TablePattern pattern, List<Name> all) {
    for (boolean ignoreCase : new boolean[] {false, true}) {
      List<Name> found =
          all.stream().filter(n -> pattern.matches(n.database(), n.table(), ignoreCase)).toList();
      if (found.size() > 1 && pattern.isOneTable()) {
        throw TieringException.permanent(
            "Option 'tables' has %s, which fits %d tables that differ in letter case. Type it exactly."
                .formatted(pattern, found.size()));
      }
      if (!found.isEmpty()) {
        return found;
      }
    }
    if (mustExist) {
      throw TieringException.permanent(
          "Option 'tables' has %s, but Fluss has no such table.".formatted(pattern));
    }
    if (awaited.add(pattern)) {
      LOG.warn("Option 'tables' has {}, but Fluss has no such table yet", pattern);
    }
    return List.of();
  }
}
