package io.flusstiering.iceberg.table;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** Reads manifests and keeps the latest. They never change, so a round reads only the new ones. */
public final class Manifests {
  /** About 25 MB of heap. */
  private static final int MOST_FILES = 50_000;

  private static final List<String> WITHOUT_METRICS =
      List.of(
          "content", "file_path", "file_format", "partition", "record_count", "file_size_in_bytes");

  private final Map<String, List<ContentFile<?>>> kept = new LinkedHashMap<>(16, 0.75f, true);
  private long keptFiles;

  /** The data and delete files of the current snapshot. */
  public List<ContentFile<?>> liveFiles(TableMetadata metadata, FileIO io) throws IOException {
    List<ContentFile<?>> live = new ArrayList<>();
    if (metadata.currentSnapshot() != null) {
      for (ManifestFile manifest : metadata.currentSnapshot().allManifests(io)) {
        // Partition values are read as the types that the current schema gives them.
        String key = metadata.currentSchemaId() + "/" + manifest.path();
        List<ContentFile<?>> files = find(key);
        if (files == null) {
          files = read(manifest, io, metadata.specsById());
          keep(key, files);
        }
        live.addAll(files);
      }
    }
    return live;
  }

  static List<ContentFile<?>> read(
      ManifestFile manifest, FileIO io, Map<Integer, PartitionSpec> specs) throws IOException {
    List<ContentFile<?>> files = new ArrayList<>();
    try (CloseableIterable<? extends ContentFile<?>> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, io, specs).select(WITHOUT_METRICS)
            : ManifestFiles.readDeleteManifest(manifest, io, specs)) {
      reader.forEach(files::add);
    }
    return files;
  }

  private synchronized @Nullable List<ContentFile<?>> find(String key) {
    return kept.get(key);
  }

  private synchronized void keep(String key, List<ContentFile<?>> files) {
    if (kept.putIfAbsent(key, files) == null) {
      keptFiles += files.size() + 1;
    }
    for (Iterator<List<ContentFile<?>>> oldest = kept.values().iterator();
        keptFiles > MOST_FILES;
        oldest.remove()) {
      keptFiles -= oldest.next().size() + 1;
    }
  }
}
