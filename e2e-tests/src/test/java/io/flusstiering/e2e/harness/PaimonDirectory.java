package io.flusstiering.e2e.harness;

import io.flusstiering.paimon.PaimonRead;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.paimon.Snapshot;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.source.DataSplit;

/** A local Paimon table, through Paimon's library. */
public final class PaimonDirectory implements LakeDirectory {
  public static FileStoreTable open(Path dir) {
    return FileStoreTableFactory.create(
        LocalFileIO.create(), new org.apache.paimon.fs.Path(dir.toString()));
  }

  @Override
  public List<List<Object>> read(Path dir, List<String> columns) throws IOException {
    FileStoreTable table = open(dir);
    return PaimonRead.rows(table.newReadBuilder().withReadType(table.rowType().project(columns)));
  }

  @Override
  public List<Map<String, String>> snapshots(Path dir) throws IOException {
    return history(open(dir)).stream()
        .map(each -> Objects.requireNonNullElse(each.properties(), Map.<String, String>of()))
        .toList();
  }

  @Override
  public List<Path> dataFiles(Path dir) {
    List<Path> files = new ArrayList<>();
    for (DataSplit split : open(dir).newSnapshotReader().read().dataSplits()) {
      String bucket = new org.apache.paimon.fs.Path(split.bucketPath()).toUri().getPath();
      for (DataFileMeta file : split.dataFiles()) {
        files.add(Path.of(bucket, file.fileName()));
      }
    }
    return files;
  }

  @Override
  public Set<String> referencedNames(Path dir) throws IOException {
    FileStoreTable table = open(dir);
    Set<String> manifests = new HashSet<>();
    for (Snapshot snapshot : history(table)) {
      for (ManifestFileMeta manifest :
          table.store().manifestListFactory().create().readAllManifests(snapshot)) {
        manifests.add(manifest.fileName());
      }
    }
    Set<String> names = new HashSet<>();
    for (String manifest : manifests) {
      for (ManifestEntry entry : table.store().manifestFileFactory().create().read(manifest)) {
        names.add(entry.fileName());
        names.addAll(entry.file().extraFiles());
      }
    }
    return names;
  }

  @Override
  public boolean holdsRows(Path relative) {
    return relative.toString().contains("bucket-");
  }

  private static List<Snapshot> history(FileStoreTable table) throws IOException {
    List<Snapshot> snapshots = new ArrayList<>();
    table.snapshotManager().snapshots().forEachRemaining(snapshots::add);
    return snapshots;
  }
}
