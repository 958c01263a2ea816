package io.flusstiering.completion;

import io.flusstiering.completion.PendingMarks.LastWrite;
import io.flusstiering.lake.LakePartitions;
import io.flusstiering.options.CompletionOptions;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.round.TieringException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** When the partitions of a table are due to be marked done. */
final class MarkSchedule {
  static final long NEVER = Long.MAX_VALUE;

  /** Paimon's default, the names of Fluss's automatic partitions, and Iceberg's transforms. */
  private static final List<DateTimeFormatter> USUAL_FORMS =
      List.of(
          DateTimeFormatter.ofPattern(
              "uuuu[-M[-d[[ ]['T'][-]H[:m[:s[.SSSSSS][.SSS]]]]]][XXX]", Locale.ROOT),
          DateTimeFormatter.ofPattern("uuuuMMddHHmm", Locale.ROOT),
          DateTimeFormatter.ofPattern("uuuuMMddHH", Locale.ROOT),
          DateTimeFormatter.ofPattern("uuuuMMdd", Locale.ROOT),
          DateTimeFormatter.ofPattern("uuuuMM", Locale.ROOT));

  private final LakePartitions partitions;
  private final @Nullable Duration idle;
  private final Duration interval;
  private final boolean byWatermark;
  private final String pattern;
  private final Pattern keys;
  private final List<DateTimeFormatter> forms;
  private final ZoneId zone;

  private MarkSchedule(CompletionSettings settings, LakePartitions partitions) {
    this.partitions = partitions;
    idle = settings.duration(CompletionOptions.IDLE_TIME).orElse(null);
    interval = settings.duration(CompletionOptions.INTERVAL).orElse(Duration.ZERO);
    byWatermark = settings.marksByWatermark();
    pattern = settings.text(CompletionOptions.PATTERN).orElse("$" + partitions.keys().get(0));
    keys =
        Pattern.compile(
            partitions.keys().stream()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .map(Pattern::quote)
                .collect(Collectors.joining("|", "\\$(", ")")));
    forms = settings.formatter().map(List::of).orElse(USUAL_FORMS);
    zone =
        partitions
            .zone()
            .or(() -> settings.zone(CompletionOptions.PARTITION_ZONE))
            .orElse(
                byWatermark
                    ? settings.zone(CompletionOptions.WATERMARK_ZONE).orElseThrow()
                    : ZoneId.systemDefault());
  }

  /** Fails if the pattern does not go with the table's partition keys. */
  static MarkSchedule of(CompletionSettings settings, LakePartitions partitions) {
    MarkSchedule schedule = new MarkSchedule(settings, partitions);
    Matcher keys = schedule.keys.matcher(schedule.pattern);
    if (!keys.find() || keys.replaceAll("").contains("$")) {
      throw TieringException.permanent(
          "Option 'partition.timestamp-pattern' is '%s', but the partition keys are %s. Write each as $key."
              .formatted(schedule.pattern, partitions.keys()));
    }
    return schedule;
  }

  /**
   * The time by the clock from which a partition is due, while the watermark stands where it does.
   *
   * @throws TieringException if the partition's values are no time
   */
  long dueAt(String partition, LastWrite last, @Nullable Long watermark) {
    if (idle == null) {
      return NEVER;
    }
    LocalDateTime start = start(partition);
    if (start == null) {
      return NEVER;
    }
    long wait = idle.toMillis();
    long end = LocalTimes.reached(start.plus(interval), zone);
    if (!byWatermark) {
      return Math.max(end, last.millis()) + wait + 1;
    }
    if (watermark == null || watermark <= end + wait) {
      return NEVER;
    }
    // After late rows the watermark may stand still for good, so the clock counts too.
    return last.watermark() == null || watermark > last.watermark() + wait
        ? 0
        : last.millis() + wait + 1;
  }

  /** Null for the partition of the rows that have no time. */
  private @Nullable LocalDateTime start(String partition) {
    Map<String, String> values = partitions.values(partition);
    if (!keys.matcher(pattern).results().allMatch(key -> values.containsKey(key.group(1)))) {
      return null;
    }
    String text =
        keys.matcher(pattern)
            .replaceAll(key -> Matcher.quoteReplacement(values.getOrDefault(key.group(1), "")));
    return forms.stream()
        .flatMap(form -> read(text, form).stream())
        .findFirst()
        .orElseThrow(
            () ->
                TieringException.permanent(
                    ("Partition %s cannot be marked done: '%s' is no time. Correct"
                            + " 'partition.timestamp-pattern' or 'partition.timestamp-formatter'.")
                        .formatted(partition, text)));
  }

  private static Optional<LocalDateTime> read(String text, DateTimeFormatter form) {
    try {
      return Optional.of(LocalTimes.start(form.parse(text)));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
