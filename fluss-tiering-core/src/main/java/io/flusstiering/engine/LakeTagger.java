package io.flusstiering.engine;

import io.flusstiering.completion.WatermarkTags;
import io.flusstiering.engine.failure.Failures;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTags;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Tagger;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens the lake for one tag. */
final class LakeTagger implements Tagger {
  private final JobOptions options;
  private final String database;
  private final String table;

  LakeTagger(JobOptions options) {
    this.options = options;
    database = options.find(Options.TARGET_DATABASE).orElse("");
    table = options.find(Options.PATH).or(() -> options.find(Options.TARGET_TABLE)).orElseThrow();
  }

  @Override
  public Tagged tag(String name, long watermark, @Nullable Duration retained) {
    try (Targets targets = new Targets(options)) {
      LakeTable lake =
          targets
              .find(database, table)
              .orElseThrow(
                  () -> refusal("does not exist. Check its name and the 'datalake.*' options."));
      LakeTags tags = WatermarkTags.of(lake);
      List<LakeTags.Tag> existing = tags.list();
      LakeSnapshot snapshot =
          WatermarkTags.firstReaching(watermark, lake, existing)
              .orElseThrow(() -> unreached(watermark, lake, existing));
      if (!tags.create(name, snapshot.id(), retained)) {
        throw refusal(
            "has a tag '%s' already. Choose another name, or delete that tag.".formatted(name));
      }
      return new Tagged(snapshot.id(), snapshot.timeMillis(), WatermarkTags.watermark(snapshot));
    } catch (IOException | RuntimeException | LinkageError e) {
      throw new Failures(options).explain(e);
    }
  }

  private TieringException unreached(long target, LakeTable lake, List<LakeTags.Tag> tags) {
    return refusal(
        WatermarkTags.latest(lake, tags)
            .map(
                latest ->
                    "has not reached the watermark %s: its latest is %s. Try again later."
                        .formatted(show(target), show(latest)))
            .orElse(
                "has no snapshot with a watermark. Set 'watermark.column' for the job that writes it."));
  }

  private TieringException refusal(String reason) {
    return TieringException.permanent(
        "The lake table " + Targets.address(database, table) + " " + reason);
  }

  private static String show(long watermark) {
    return watermark + " (" + Instant.ofEpochMilli(watermark) + ")";
  }
}
