package io.flusstiering.paimon.store;

import io.flusstiering.lake.FileSystems;
import io.flusstiering.lake.LakeException;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;

/** Refuses the places where two writers could both publish a snapshot under one id. */
final class CommitSafety {
  static final String USE_A_LOCK =
      "Use a catalog that locks: set datalake.paimon.metastore to jdbc, hive or rest, and"
          + " datalake.paimon.lock.enabled to true.";

  private CommitSafety() {}

  /** For a warehouse or a path. Decided before the store is called. */
  static void requireWithoutLock(String subject, Path place, CatalogContext context) {
    if (renamesAtomically(place) || S3FileIo.serves(place, context)) {
      return;
    }
    String cause =
        S3FileIo.isS3(place)
            ? "Its conditional writes cannot be used with the S3 options %s. Remove those. Or: "
                .formatted(S3Settings.of(context).unknown())
            : "";
    throw refusal(subject, cause);
  }

  static void requireInCatalog(TableHome home, FileStoreTable table) {
    CatalogEnvironment catalog = table.catalogEnvironment();
    if (catalog.lockFactory() == null
        && !catalog.supportsVersionManagement()
        && !renamesAtomically(table.location())
        && !(table.fileIO() instanceof S3FileIo)) {
      throw refusal(home + " is at " + Catalogs.shown(table.location()), "");
    }
  }

  /** A catalog's table is safe by path only if the catalog would add nothing to a commit. */
  static void requireByPath(PathHome home, TableSchema schema) {
    CoreOptions options = new CoreOptions(schema.options());
    Path parent = home.path().getParent();
    String missed;
    if (options.partitionedTableInMetastore() || options.tagToPartitionField() != null) {
      missed = "would not hear of partitions made by path";
    } else if (!renamesAtomically(home.path())
        && parent != null
        && parent.getName().endsWith(Catalog.DB_SUFFIX)) {
      missed = "may have a lock that commits by path would go around";
    } else {
      return;
    }
    throw new LakeException(
        ("The Paimon table at %s belongs to a catalog, which %s. Name it through that catalog, with"
                + " datalake.paimon.warehouse and datalake.paimon.metastore.")
            .formatted(home, missed));
  }

  private static boolean renamesAtomically(Path place) {
    return FileSystems.renamesAtomically(place.toUri().getScheme());
  }

  private static LakeException refusal(String subject, String cause) {
    return new LakeException(
        subject + ", where two writers can replace each other's commits. " + cause + USE_A_LOCK);
  }
}
