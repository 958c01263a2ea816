package io.flusstiering.fluss;

import io.flusstiering.round.Bucket;
import io.flusstiering.round.SourceTable;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.fluss.client.admin.Admin;
import org.apache.fluss.exception.DatabaseNotExistException;
import org.apache.fluss.exception.TableNotExistException;
import org.apache.fluss.metadata.PartitionInfo;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.types.RowType;
import org.apache.fluss.utils.PartitionUtils;

/** Fluss's tables, their schemas and their buckets. */
public final class FlussCatalog {

  /**
   * The partition that a bucket is in.
   *
   * @param name empty in a table without partitions
   */
  public record Partition(String name, int bucketCount) {
    /** Whether it takes the writes to partitions that have expired. */
    public boolean isHistorical() {
      return name.equals(PartitionUtils.HISTORICAL_PARTITION_VALUE);
    }
  }

  private final FlussClient client;

  public FlussCatalog(FlussClient client) {
    this.client = client;
  }

  public List<String> databases() throws IOException {
    return client.admin(Admin::listDatabases);
  }

  public List<String> tables(String database) throws IOException {
    try {
      return client.admin(admin -> admin.listTables(database));
    } catch (DatabaseNotExistException dropped) {
      return List.of();
    }
  }

  /** Every table of every database. */
  public List<TableInfo> listTables() throws IOException {
    List<TableInfo> all = new ArrayList<>();
    for (String database : databases()) {
      for (String name : tables(database)) {
        find(database, name).ifPresent(all::add);
      }
    }
    return all;
  }

  public Optional<TableInfo> find(String database, String name) throws IOException {
    try {
      return Optional.of(client.admin(admin -> admin.getTableInfo(TablePath.of(database, name))));
    } catch (TableNotExistException dropped) {
      return Optional.empty();
    }
  }

  /** Fails if the table is gone, even if another has taken its name. */
  public TableInfo info(SourceTable table) throws IOException {
    return find(table.database(), table.name())
        .filter(info -> info.getTableId() == table.id())
        .orElseThrow(() -> TieringException.passing("The table has been dropped in Fluss."));
  }

  public RowType schema(SourceTable table, int schemaId) throws IOException {
    return client
        .admin(admin -> admin.getTableSchema(FlussClient.path(table), schemaId))
        .getSchema()
        .getRowType();
  }

  public Map<Bucket, Partition> buckets(TableInfo table) throws IOException {
    return buckets(
        table,
        table.isPartitioned()
            ? client.admin(admin -> admin.listPartitionInfos(table.getTablePath(), true))
            : List.of());
  }

  static Map<Bucket, Partition> buckets(TableInfo table, List<PartitionInfo> partitions) {
    Map<Bucket, Partition> buckets = new LinkedHashMap<>();
    for (int id = 0; !table.isPartitioned() && id < table.getNumBuckets(); id++) {
      buckets.put(new Bucket(null, id), new Partition("", table.getNumBuckets()));
    }
    List<PartitionInfo> oldestFirst = new ArrayList<>(partitions);
    oldestFirst.sort(Comparator.comparingLong(PartitionInfo::getPartitionId));
    for (PartitionInfo info : oldestFirst) {
      Partition partition = new Partition(info.getPartitionName(), info.getBucketCount());
      for (int id = 0; id < partition.bucketCount(); id++) {
        buckets.put(new Bucket(info.getPartitionId(), id), partition);
      }
    }
    return buckets;
  }

  public static SourceTable identify(TableInfo info) {
    TablePath path = info.getTablePath();
    return new SourceTable(info.getTableId(), path.getDatabaseName(), path.getTableName());
  }
}
