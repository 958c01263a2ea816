package io.flusstiering.completion;

import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTags;
import io.flusstiering.options.CompletionOptions;
import io.flusstiering.options.CompletionSettings;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Tags the hours or days that the watermark completes. The tags are all the state that there is, so
 * one that a crash has kept from being made is found missing later.
 */
final class PeriodTags {
  /** A watermark that leaps by years must not make a tag for each hour of them. */
  private static final int MOST_AT_ONCE = 1000;

  private final Duration period;
  private final long delay;
  private final ZoneId zone;
  private final DateTimeFormatter names;
  private final boolean fillsGaps;
  private final int kept;
  private final @Nullable Duration retained;

  PeriodTags(CompletionSettings settings) {
    period = settings.tagPeriod();
    delay = settings.duration(CompletionOptions.TAG_DELAY).orElseThrow().toMillis();
    zone = settings.zone(CompletionOptions.WATERMARK_ZONE).orElseThrow();
    names = settings.tagNames();
    fillsGaps = settings.isSet(CompletionOptions.TAG_ALL);
    kept = settings.tagsKept();
    retained = settings.duration(CompletionOptions.TAG_RETENTION).orElse(null);
  }

  /** The name of the last period that is complete. */
  String lastComplete(long watermark) {
    return names.format(lastStart(watermark));
  }

  /** The tags that are due and do not exist, oldest first, with their snapshots. */
  SortedMap<String, LakeSnapshot> missing(long watermark, LakeTable lake, List<LakeTags.Tag> tags)
      throws IOException {
    Optional<LocalDateTime> newest =
        tags.stream().flatMap(tag -> startOf(tag.name()).stream()).max(LocalDateTime::compareTo);
    int most = fillsGaps && newest.isPresent() ? Math.min(kept, MOST_AT_ONCE) : 1;
    SortedMap<String, LakeSnapshot> missing = new TreeMap<>();
    LocalDateTime start = lastStart(watermark);
    for (int i = 0; i < most && start.isAfter(newest.orElse(LocalDateTime.MIN)); i++) {
      String name = names.format(start);
      WatermarkTags.firstReaching(end(start) + delay, lake, tags)
          .filter(snapshot -> !hasLapsed(snapshot))
          .ifPresent(snapshot -> missing.put(name, snapshot));
      start = existing(start.minus(period));
    }
    return missing;
  }

  /** Makes the missing tags, and deletes the oldest of too many. */
  void update(long watermark, LakeTable lake) throws IOException {
    LakeTags tags = WatermarkTags.of(lake);
    for (Map.Entry<String, LakeSnapshot> tag : missing(watermark, lake, tags.list()).entrySet()) {
      tags.create(tag.getKey(), tag.getValue().id(), retained);
    }
    List<String> automatic =
        tags.list().stream()
            .map(LakeTags.Tag::name)
            .filter(name -> startOf(name).isPresent())
            .sorted()
            .toList();
    for (String name : automatic.subList(0, Math.max(0, automatic.size() - kept))) {
      tags.delete(name);
    }
  }

  /** Its tag may have been made and have lapsed, and must not come back. */
  private boolean hasLapsed(LakeSnapshot snapshot) {
    return retained != null
        && snapshot.timeMillis() + retained.toMillis() < System.currentTimeMillis();
  }

  private LocalDateTime lastStart(long watermark) {
    long local =
        Instant.ofEpochMilli(watermark - delay)
            .atZone(zone)
            .toLocalDateTime()
            .toEpochSecond(ZoneOffset.UTC);
    long current = local - Math.floorMod(local, period.toSeconds());
    LocalDateTime start = LocalDateTime.ofEpochSecond(current, 0, ZoneOffset.UTC).minus(period);
    // A period that the clocks will pass through again is not complete.
    while (end(start) + delay > watermark) {
      start = start.minus(period);
    }
    return existing(start);
  }

  /** This period or, if the clocks have skipped it, the one before. */
  private LocalDateTime existing(LocalDateTime start) {
    return end(start) == end(start.minus(period)) ? existing(start.minus(period)) : start;
  }

  private long end(LocalDateTime start) {
    return LocalTimes.reached(start.plus(period), zone);
  }

  private Optional<LocalDateTime> startOf(String tag) {
    try {
      return Optional.of(LocalTimes.start(names.parse(tag)));
    } catch (DateTimeException notAutomatic) {
      return Optional.empty();
    }
  }
}
