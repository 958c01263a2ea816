package io.flusstiering.paimon.snapshot;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFile;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.table.FileStoreTable;

/**
 * What writers and commits must know of one table's files. Manifests never change, so each is read
 * once, and a round reads only those of the round before.
 */
public final class ManifestDigests {
  /** Covers every file of the table, and may cover some that have been removed. */
  public record Digest(long maxSequence, Set<Integer> bucketCounts) {
    private static final Digest EMPTY = new Digest(-1, Set.of());

    private Digest plus(Digest other) {
      Set<Integer> counts = new HashSet<>(bucketCounts);
      counts.addAll(other.bucketCounts);
      return new Digest(Math.max(maxSequence, other.maxSequence), Set.copyOf(counts));
    }
  }

  /** A snapshot is known by its manifest list, as ids repeat when a table is made anew. */
  private record Known(String manifestList, Digest total, Map<String, Digest> byManifest) {}

  private volatile Known known = new Known("", Digest.EMPTY, Map.of());

  /** Of the table's latest snapshot. Takes no lock, so a read that hangs holds up no other. */
  public Digest of(FileStoreTable table) {
    Snapshot snapshot = table.snapshotManager().latestSnapshot();
    if (snapshot == null) {
      return Digest.EMPTY;
    }
    Known before = known;
    if (snapshot.deltaManifestList().equals(before.manifestList)) {
      return before.total;
    }
    ManifestFile reader = table.store().manifestFileFactory().create();
    Map<String, Digest> byManifest = new HashMap<>();
    for (ManifestFileMeta manifest :
        table.store().manifestListFactory().create().readDataManifests(snapshot)) {
      Digest digest = before.byManifest.get(manifest.fileName());
      byManifest.put(manifest.fileName(), digest == null ? read(reader, manifest) : digest);
    }
    Digest total = byManifest.values().stream().reduce(Digest.EMPTY, Digest::plus);
    known = new Known(snapshot.deltaManifestList(), total, byManifest);
    return total;
  }

  private static Digest read(ManifestFile reader, ManifestFileMeta manifest) {
    long maxSequence = -1;
    Set<Integer> bucketCounts = new HashSet<>();
    for (ManifestEntry entry : reader.read(manifest.fileName(), manifest.fileSize())) {
      maxSequence = Math.max(maxSequence, entry.file().maxSequenceNumber());
      bucketCounts.add(entry.totalBuckets());
    }
    return new Digest(maxSequence, Set.copyOf(bucketCounts));
  }
}
