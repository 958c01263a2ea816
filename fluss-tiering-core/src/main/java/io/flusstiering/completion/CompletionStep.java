package io.flusstiering.completion;

import io.flusstiering.completion.PendingMarks.LastWrite;
import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.CompletionSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one delivery does to a table's watermark and to its pending marks. */
public final class CompletionStep {
  private final CompletionSettings settings;
  private final Progress progress;
  private final Announcer announcer;
  private final @Nullable LakePartitions partitions;
  private final Completion before;
  private @Nullable Long watermark;

  /** As the lake has them or, once {@link #describe} was called, is about to. */
  private SortedMap<String, LastWrite> pending;

  private @Nullable List<byte[]> described;
  private long bytes;
  private String failure = "";

  CompletionStep(
      Progress progress,
      LakeTable lake,
      @Nullable LakeSnapshot last,
      CompletionSettings settings,
      Announcer announcer) {
    this.settings = settings;
    this.announcer = announcer;
    this.progress = progress;
    partitions = lake.partitions().orElse(null);
    before = Completion.read(lake, last);
    watermark = Completion.later(before.watermark(), progress.watermark());
    pending = before.pending();
    announcer.marker().keepOnly(pending);
  }

  public boolean movesWatermark() {
    return !Objects.equals(watermark, before.watermark());
  }

  public boolean hasUnrecordedMarks() {
    return unmarked().size() < pending.size();
  }

  public boolean mayAnnounce() {
    return watermark != null || settings.marksPartitions() || settings.tagsByWatermark();
  }

  /** The properties of a snapshot with these files. A lake may ask more than once. */
  public Map<String, String> describe(List<byte[]> results) {
    if (!results.equals(described)) {
      Map<String, Long> written = writtenBy(results);
      bytes = written.values().stream().mapToLong(Long::longValue).sum();
      pending = settings.marksPartitions() ? arm(written.keySet()) : new TreeMap<>();
      described = results;
    }
    return properties();
  }

  /** For a snapshot without files that follows this step's first. */
  public Map<String, String> describeMarks() {
    pending = unmarked();
    return properties();
  }

  /** Another writer may have raised the watermark in the meantime. */
  public void follow(Iterable<LakeSnapshot> history) {
    watermark = Completion.later(watermark, Completion.atHead(history));
  }

  public void announce(LakeTable lake) {
    failure = announcer.announce(lake, settings, progress, watermark, pending);
  }

  /** Of the new files, or 0 if the lake does not tell. */
  public long bytes() {
    return bytes;
  }

  public @Nullable Long watermark() {
    return watermark;
  }

  /** The partitions that have been marked since this was last asked of the table. */
  public List<String> takeMarked() {
    return announcer.marker().takeUnreported();
  }

  /** Why a partition could not be marked or a tag made, or empty. */
  public String failure() {
    return failure;
  }

  private Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    if (watermark != null) {
      properties.put(LakeSnapshot.WATERMARK, watermark.toString());
    }
    if (!pending.isEmpty()) {
      properties.put(PendingMarks.PROPERTY, PendingMarks.format(pending));
    }
    return properties;
  }

  private SortedMap<String, LastWrite> arm(Iterable<String> written) {
    SortedMap<String, LastWrite> armed = unmarked();
    long now = System.currentTimeMillis();
    for (String partition : written) {
      // It must differ from the write before, whose mark may be under way.
      LastWrite last = pending.get(partition);
      armed.put(
          partition,
          new LastWrite(last == null ? now : Math.max(now, last.millis() + 1), before.watermark()));
    }
    return armed;
  }

  private SortedMap<String, LastWrite> unmarked() {
    SortedMap<String, LastWrite> unmarked = new TreeMap<>(pending);
    announcer.marker().removeMarked(unmarked);
    return unmarked;
  }

  private Map<String, Long> writtenBy(List<byte[]> results) {
    try {
      return partitions == null ? Map.of() : partitions.writtenBy(results);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
