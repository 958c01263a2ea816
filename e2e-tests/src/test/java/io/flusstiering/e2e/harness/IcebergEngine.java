package io.flusstiering.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.iceberg.Outside;
import io.flusstiering.playground.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** Another engine on an Iceberg table. */
public record IcebergEngine(Path directory) implements ExternalEngine {
  private static final HadoopTables TABLES = new HadoopTables(new Configuration());

  @Override
  public boolean exists() {
    return TABLES.exists(directory.toString());
  }

  @Override
  public List<Long> listSnapshotIds() {
    List<Long> ids = new ArrayList<>();
    open().snapshots().forEach(snapshot -> ids.add(snapshot.snapshotId()));
    return ids;
  }

  @Override
  public List<Path> listMissingFiles() throws IOException {
    return listReferencedFiles(open()).stream().filter(Files::notExists).toList();
  }

  public static Set<Path> listReferencedFiles(Table table) throws IOException {
    Set<String> locations = new HashSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      locations.add(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        if (locations.add(manifest.path())) {
          try (CloseableIterable<? extends ContentFile<?>> files =
              manifest.content() == ManifestContent.DATA
                  ? ManifestFiles.read(manifest, table.io(), table.specs())
                  : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
            files.forEach(file -> locations.add(file.location()));
          }
        }
      }
    }
    return locations.stream()
        .map(location -> Path.of(location.replaceFirst("^file:", "")))
        .collect(Collectors.toSet());
  }

  @Override
  public void compact() throws IOException {
    Outside.compact(open());
  }

  @Override
  public void expire(int retainedCount) {
    Table table = open();
    // The default cleanup deletes a file of deletion vectors as soon as one of them is replaced.
    List<Snapshot> expired =
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(retainedCount).apply();
    ExpireSnapshots expiry =
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(retainedCount);
    expired.forEach(snapshot -> expiry.expireSnapshotId(snapshot.snapshotId()));
    expiry.commit();
  }

  /** As Spark's action, which the core library lacks. */
  @Override
  public void removeOrphanFiles() throws IOException {
    Set<Path> referenced = listReferencedFiles(open());
    for (Path file : Directories.files(directory)) {
      if (file.toString().matches(".*\\.(parquet|puffin|avro)") && !referenced.contains(file)) {
        Files.deleteIfExists(file);
      }
    }
  }

  @Override
  public void createTag(String name) {
    open().manageSnapshots().createTag(name, open().currentSnapshot().snapshotId()).commit();
  }

  @Override
  public void createBranch(String name) {
    open().manageSnapshots().createBranch(name).commit();
  }

  @Override
  public void rollBack(long snapshotId) {
    open().manageSnapshots().setCurrentSnapshot(snapshotId).commit();
  }

  @Override
  public void rollBackToTag(String name) {
    rollBack(open().snapshot(name).snapshotId());
  }

  /**
   * Any snapshot can become current: an ancestor, a tag's, a branch's, or one that was rolled back.
   */
  @Override
  public void rollBackAtRandom(Random random) {
    List<Long> ids = listSnapshotIds();
    rollBack(ids.get(random.nextInt(ids.size())));
    Snapshot picked = open().snapshot(ids.get(random.nextInt(ids.size())));
    if (random.nextBoolean()
        && picked.summary().containsKey("fluss-tiering.round")
        && picked.operation().equals("append")) {
      try {
        open().manageSnapshots().cherrypick(picked.snapshotId()).commit();
      } catch (ValidationException e) {
        assertThat(e).hasMessageContaining("already");
      }
    }
  }

  @Override
  public List<String> update(String column, int rowCount, UnaryOperator<String> change)
      throws IOException {
    List<String> oldValues = new ArrayList<>();
    for (Record row : readRows(rowCount)) {
      oldValues.add((String) row.getField(column));
      Outside.upsertByEquality(
          open(), row.copy(column, change.apply((String) row.getField(column))));
    }
    return oldValues;
  }

  @Override
  public void replace(String column, String value) throws IOException {
    Table table = open();
    List<Record> rows = readRows(1);
    Transaction replacement =
        TABLES
            .buildTable(table.location(), table.schema())
            .withPartitionSpec(table.spec())
            .replaceTransaction();
    append(replacement.table(), rows, column, value);
    replacement.commitTransaction();
  }

  @Override
  public void recreate() throws IOException {
    Table table = open();
    Map<String, String> properties = new HashMap<>(table.properties());
    properties.keySet().removeIf(key -> key.matches("fluss-tiering\\.(last-commit|anchor)\\..*"));
    properties.put(
        "format-version", String.valueOf(org.apache.iceberg.TableUtil.formatVersion(table)));
    Files.move(directory, TestLake.scratch("dropped").resolve("table"));
    TABLES.create(table.schema(), table.spec(), properties, table.location());
  }

  @Override
  public void swapForOtherTable(String column, String value) throws IOException {
    List<Record> rows = readRows(1);
    recreate();
    open().newAppend().commit();
    append(open(), rows, column, value);
    expire(1);
  }

  private static void append(Table table, List<Record> rows, String column, String value)
      throws IOException {
    AppendFiles append = table.newAppend();
    for (Record row : rows) {
      append.appendFile(Outside.dataFile(table, List.of(row.copy(column, value))));
    }
    append.commit();
  }

  private List<Record> readRows(int rowCount) throws IOException {
    return Outside.records(open(), Expressions.alwaysTrue()).stream()
        .sorted(Comparator.comparing(Record::toString))
        .limit(rowCount)
        .toList();
  }

  private Table open() {
    return TABLES.load("file://" + directory);
  }
}
