package io.flusstiering;

import io.flusstiering.flink.source.Message;
import io.flusstiering.flink.source.Topology;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * Adds tiering to a DataStream program. Each method sets the option of its name, and {@link
 * #option} sets any.
 */
@PublicEvolving
public final class FlussTiering {
  private final Map<String, String> options = new HashMap<>();

  private FlussTiering() {}

  /** Tiers the tables that Fluss hands out, in place of its stock tiering job. */
  public static FlussTiering service() {
    return new FlussTiering();
  }

  /** Tiers the tables that match, such as {@code shop.orders} or {@code shop.*}, into any lake. */
  public static FlussTiering mirror(String... tables) {
    return service().option(Options.TABLES.key(), String.join(",", tables));
  }

  public FlussTiering bootstrapServers(String servers) {
    return option(Options.BOOTSTRAP_SERVERS.key(), servers);
  }

  /** Names the lake, and gives its catalog's options without their prefix. */
  public FlussTiering lake(String format, Map<String, String> catalogOptions) {
    return options(JobOptions.naming(format, catalogOptions));
  }

  /** Writes to the table in this directory, and to no catalog. */
  public FlussTiering path(String path) {
    return option(Options.PATH.key(), path);
  }

  /** Makes the mirror an export, which stops at the offsets that it saw at the start. */
  public FlussTiering bounded() {
    return option(Options.BOUNDED.key(), "true");
  }

  /** One of {@code append}, {@code overwrite}, {@code error-if-exists} and {@code ignore}. */
  public FlussTiering saveMode(String mode) {
    return option(Options.SAVE_MODE.key(), mode);
  }

  public FlussTiering freshness(Duration freshness) {
    return option(Options.FRESHNESS.key(), freshness.toMillis() + " ms");
  }

  public FlussTiering option(String key, String value) {
    options.put(key, value);
    return this;
  }

  public FlussTiering options(Map<String, String> more) {
    options.putAll(more);
    return this;
  }

  /**
   * Checks the options and adds the operators. They run with the program, whether or not it uses
   * the reports.
   */
  public DataStream<CommitReport> attachTo(StreamExecutionEnvironment env) {
    return Topology.attach(new JobOptions(options), env)
        .flatMap(FlussTiering::report, TypeInformation.of(CommitReport.class))
        .name("Commit reports")
        .setParallelism(1);
  }

  private static void report(byte[] message, Collector<CommitReport> out) throws Exception {
    if (Message.fromBytes(message) instanceof Message.Finished finished) {
      out.collect(CommitReport.of(finished.receipt()));
    }
  }
}
