package io.flusstiering.sql;

import io.flusstiering.Tags;
import io.flusstiering.options.Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CommonCatalogOptions;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.procedures.Procedure;

/** Flink SQL finds procedures only in a catalog, so this makes one that holds nothing else. */
public final class TieringCatalogFactory implements CatalogFactory {

  @Override
  public String factoryIdentifier() {
    return TieringTableFactory.IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(Options.FORMAT);
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public Catalog createCatalog(Context context) {
    Map<String, String> options = new HashMap<>(context.getOptions());
    options.remove(CommonCatalogOptions.CATALOG_TYPE.key());
    return new Procedures(context.getName(), Tags.withOptions(options));
  }

  private static final class Procedures extends GenericInMemoryCatalog {
    private static final ObjectPath CREATE_TAG = new ObjectPath("sys", "create_tag_from_watermark");

    private final Tags tags;

    Procedures(String name, Tags tags) {
      super(name, CREATE_TAG.getDatabaseName());
      this.tags = tags;
    }

    @Override
    public List<String> listProcedures(String database) throws DatabaseNotExistException {
      getDatabase(database);
      return database.equals(CREATE_TAG.getDatabaseName())
          ? List.of(CREATE_TAG.getObjectName())
          : List.of();
    }

    @Override
    public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
      if (!path.getFullName().equalsIgnoreCase(CREATE_TAG.getFullName())) {
        throw new ProcedureNotExistException(getName(), path);
      }
      return new CreateTagProcedure(tags);
    }
  }
}
