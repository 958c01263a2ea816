package io.flusstiering;

import io.flusstiering.isolation.Engines;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Tagger;
import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/** Tags lake tables as of an event time. It needs neither Fluss nor a Flink job. */
@PublicEvolving
public final class Tags {
  private final Map<String, String> options;

  private Tags(Map<String, String> options) {
    this.options = Map.copyOf(options);
    for (String key : options.keySet()) {
      if (!Options.canonical(key).startsWith(Options.LAKE_PREFIX)) {
        throw TieringException.permanent(
            "Option '%s' is not for tags. The lake's options start with '%s'."
                .formatted(key, Options.LAKE_PREFIX));
      }
    }
    optionsFor("any.table");
  }

  /** Names the lake, and gives its catalog's options without their prefix. */
  public static Tags inLake(String format, Map<String, String> catalogOptions) {
    return new Tags(JobOptions.naming(format, catalogOptions));
  }

  /** Takes {@code datalake.format} and {@code datalake.<format>.*}, as a job does. */
  public static Tags withOptions(Map<String, String> options) {
    return new Tags(options);
  }

  /**
   * Tags the first snapshot whose watermark reaches the given one, or else the earliest tagged one
   * that does. Fails if there is none, or if the name is taken.
   *
   * @param table {@code database.table}, or the table's directory
   * @param watermark in milliseconds
   */
  public CreatedTag createFromWatermark(String table, String tag, long watermark) {
    return createFromWatermark(table, tag, watermark, null);
  }

  /** The same, for a tag that lapses after a time. */
  public CreatedTag createFromWatermark(
      String table, String tag, long watermark, @Nullable Duration timeRetained) {
    if (tag.isBlank()) {
      throw TieringException.permanent("The tag's name is blank. Give it one.");
    }
    if (timeRetained != null && timeRetained.toMillis() <= 0) {
      throw TieringException.permanent("The time to retain the tag must be above zero.");
    }
    try (Tagger tagger = Engines.forTags(optionsFor(table.strip()))) {
      Tagger.Tagged tagged = tagger.tag(tag.strip(), watermark, timeRetained);
      return new CreatedTag(
          tag.strip(),
          tagged.snapshotId(),
          Instant.ofEpochMilli(tagged.commitMillis()),
          tagged.watermark());
    }
  }

  /** A sink too has a lake table and no Fluss. */
  private JobOptions optionsFor(String table) {
    Map<String, String> all = new HashMap<>(options);
    String[] name = table.replace("`", "").split("\\.", 2);
    if (table.contains("/")) {
      all.put(Options.PATH.key(), table);
    } else if (name.length == 2 && !name[0].isBlank() && !name[1].isBlank()) {
      all.put(Options.TARGET_DATABASE.key(), name[0]);
      all.put(Options.TARGET_TABLE.key(), name[1]);
    } else {
      throw TieringException.permanent(
          "The table cannot be '%s'. Give database.table, or its directory.".formatted(table));
    }
    return JobOptions.ofSink(all);
  }
}
