package io.flusstiering.paimon.store;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.TableAddress;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.factories.FactoryException;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.UnsupportedSchemeException;
import org.apache.paimon.options.CatalogOptions;
import org.apache.paimon.options.Options;

/** Turns the user's options and names into Paimon's, or says what is wrong with them. */
public final class Catalogs {
  private static final String WAREHOUSE = "datalake.paimon.warehouse";

  /** Other catalogs have a warehouse of their own, or take the option as a name. */
  private static final Set<String> NEED_A_DIRECTORY = Set.of("filesystem", "jdbc");

  /** Paimon puts names into paths as they are, and reads what follows a $ as a branch. */
  private static final Pattern UNFIT_NAME = Pattern.compile("[/\\\\:$\\p{Cntrl}]|^\\.{0,2}$|^ | $");

  private Catalogs() {}

  public static CatalogContext context(Map<String, String> given) {
    Options options = new Options(given);
    options.set(CatalogOptions.CACHE_ENABLED, false);
    return CatalogContext.create(options, new S3FileIo.Loader(), null);
  }

  public static Catalog open(CatalogContext context, Addressing addressing) throws IOException {
    String metastore = context.options().get(CatalogOptions.METASTORE);
    if (NEED_A_DIRECTORY.contains(metastore)) {
      String given = context.options().get(CatalogOptions.WAREHOUSE);
      if (given == null || given.isBlank()) {
        throw new LakeException(
            WAREHOUSE + " is not set. Set it to the directory that holds the Paimon tables.");
      }
      Path warehouse = new Path(given);
      if (metastore.equals("filesystem") && !context.options().contains(CatalogOptions.LOCK_TYPE)) {
        CommitSafety.requireWithoutLock(WAREHOUSE + " is " + shown(warehouse), warehouse, context);
      }
      FileIO io = fileIo(warehouse, context, WAREHOUSE);
      if (addressing == Addressing.EXISTING_CATALOG && !io.exists(warehouse)) {
        throw new LakeException(
            "%s is %s, which does not exist. Set it to the warehouse that Fluss uses."
                .formatted(WAREHOUSE, shown(warehouse)));
      }
      if (metastore.equals("filesystem")) {
        return new FileSystemCatalog(io, warehouse, context);
      }
      io.close();
    }
    try {
      return CatalogFactory.createCatalog(context);
    } catch (FactoryException e) {
      throw new LakeException(
          "datalake.paimon.metastore is '%s', but no such Paimon catalog is on the class path."
                  .formatted(metastore)
              + " Use filesystem, jdbc, hive or rest, or add the catalog's jar.",
          e);
    }
  }

  /** The files of a table that is given by its path, and so has no lock. */
  public static FileIO pathIo(Path path, CatalogContext context) throws IOException {
    CommitSafety.requireWithoutLock("path is " + shown(path), path, context);
    return fileIo(path, context, "path");
  }

  static FileIO fileIo(Path path, CatalogContext context, String option) throws IOException {
    if (LinkingFileIo.isLocal(path)) {
      return new LinkingFileIo();
    }
    if (S3FileIo.serves(path, context)) {
      FileIO io = new S3FileIo();
      io.configure(context);
      return io;
    }
    try {
      return FileIO.get(path, context);
    } catch (UnsupportedSchemeException e) {
      throw new LakeException(
          "%s is %s, which Paimon cannot reach. Check the address and credentials, and that the"
                  .formatted(option, shown(path))
              + " jar for this file system is on the class path.",
          e);
    }
  }

  public static Identifier identifier(TableAddress.InCatalog address) {
    if (UNFIT_NAME.matcher(address.database()).find()
        || UNFIT_NAME.matcher(address.table()).find()
        || address.database().equals(Catalog.SYSTEM_DATABASE_NAME)) {
      throw new LakeException(
          "Paimon cannot hold a table named '%s'. Names must not contain / \\ : $ or control"
                  .formatted(address)
              + " characters, start or end with a space, or be . or .., and the database must not"
              + " be sys. Give the target another name.");
    }
    return Identifier.create(address.database(), address.table());
  }

  /** The path without the password that its authority may hold. */
  public static String shown(Path path) {
    return path.toString().replaceFirst("//[^/]*:[^/]*@", "//");
  }
}
