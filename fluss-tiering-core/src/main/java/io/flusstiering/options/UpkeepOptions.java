package io.flusstiering.options;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;

/** The options of compaction and expiry. */
public final class UpkeepOptions {
  private UpkeepOptions() {}

  public static final ConfigOption<Boolean> AUTO_COMPACTION =
      key("lake.tiering.auto-compaction")
          .booleanType()
          .noDefaultValue()
          .withDescription(
              "True compacts every table of the job. False keeps a mirror or sink from compacting."
                  + " By default each table decides.");

  public static final ConfigOption<Boolean> AUTO_EXPIRE =
      key("lake.tiering.auto-expire-snapshot")
          .booleanType()
          .noDefaultValue()
          .withDescription(
              "True expires snapshots in every table of the job, by the lake table's retention"
                  + " options. False keeps a mirror or sink from expiring. By default each table decides.");

  public static final ConfigOption<Duration> CLEANUP_INTERVAL =
      key("lake.tiering.cleanup-interval")
          .durationType()
          .defaultValue(Duration.ofHours(6))
          .withDescription(
              "How often a table that takes commits is searched for the files of dead rounds. The"
                  + " first search follows the job's first commit.");

  public static final List<ConfigOption<?>> ALL =
      List.of(AUTO_COMPACTION, AUTO_EXPIRE, CLEANUP_INTERVAL);
}
