package io.flusstiering.completion;

import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.options.CompletionOptions;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.TieringException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.fluss.metadata.TableInfo;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.utils.AutoPartitionStrategy;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gathers and checks the settings for the watermark, marks and tags of a Fluss table. */
public final class TableSettings {
  private static final Logger LOG = LoggerFactory.getLogger(TableSettings.class);

  private final JobOptions options;
  private final LakeTieringFactory factory;
  private final Set<Long> unpartitioned = ConcurrentHashMap.newKeySet();

  public TableSettings(JobOptions options, LakeTieringFactory factory) {
    this.options = options;
    this.factory = factory;
  }

  public CompletionSettings of(TableInfo info, LakeTable lake) {
    Map<String, String> job = jobOptions(info, lake);
    Map<String, String> own = info.getCustomProperties().toMap();
    AutoPartitionStrategy auto = info.getTableConfig().getAutoPartitionStrategy();
    Map<String, String> zone =
        auto.isAutoPartitionEnabled()
            ? Map.of(CompletionOptions.PARTITION_ZONE.key(), auto.timeZone().toZoneId().getId())
            : Map.of();
    // The service tiers everybody's tables, so its options are only their defaults.
    CompletionSettings settings =
        CompletionSettings.of(
            options.isService()
                ? List.of(zone, job, lake.options(), own)
                : List.of(zone, lake.options(), own, job));
    check(settings, factory, lake);
    settings.needs(settings.marksByWatermark(), CompletionOptions.MODE, CompletionOptions.COLUMN);
    settings.needs(
        settings.tagsByWatermark(), CompletionOptions.AUTO_TAGS, CompletionOptions.COLUMN);
    return settings
        .text(CompletionOptions.COLUMN)
        .map(name -> withColumn(settings, EventTimes.column(name, info.getRowType())))
        .orElse(settings);
  }

  /** Fails, naming the option, unless the settings can work on this table. */
  public static void check(
      CompletionSettings settings, LakeTieringFactory factory, LakeTable lake) {
    settings.check(lake.options());
    if (settings.tagsByWatermark()) {
      WatermarkTags.of(lake);
    }
    if (settings.marksPartitions()) {
      String option =
          (settings.isSet(CompletionOptions.AT_END)
                  ? CompletionOptions.AT_END
                  : CompletionOptions.IDLE_TIME)
              .key();
      LakePartitions partitions = lake.partitions().orElse(null);
      if (!factory.supportsPartitionMarkDone() || partitions == null) {
        throw TieringException.permanent(
            "Option '%s' is set, but %s cannot mark partitions done. Leave it out."
                .formatted(option, factory.format()));
      }
      if (partitions.keys().isEmpty()) {
        throw TieringException.permanent(
            "Option '%s' is set, but the lake table has no partitions. Leave it out, or partition the table."
                .formatted(option));
      }
      MarkSchedule.of(settings, partitions);
      DoneActions.of(settings, partitions);
    }
  }

  /** A job for many tables has nothing to mark in those without partitions. */
  private Map<String, String> jobOptions(TableInfo info, LakeTable lake) {
    Map<String, String> job = CompletionOptions.givenTo(options);
    boolean forOneTable = options.tables().size() == 1 && options.tables().get(0).isOneTable();
    if (!forOneTable
        && lake.partitions().filter(partitions -> partitions.keys().isEmpty()).isPresent()
        && job.keySet().removeIf(key -> key.startsWith("partition."))
        && unpartitioned.add(info.getTableId())) {
      LOG.warn(
          "Table {} has no partitions, so the job's 'partition.*' options do nothing for it",
          info.getTablePath());
    }
    return job;
  }

  /** A time without a zone is a wall clock's already, and must not be shifted again. */
  private static CompletionSettings withColumn(CompletionSettings settings, DataField column) {
    CompletionSettings exact = settings.with(CompletionOptions.COLUMN, column.getName());
    if (column.getType().isAnyOf(DataTypeRoot.DATE, DataTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)) {
      exact = exact.with(CompletionOptions.WATERMARK_ZONE, "UTC");
      return exact.marksByWatermark() ? exact.with(CompletionOptions.PARTITION_ZONE, "UTC") : exact;
    }
    return exact;
  }
}
