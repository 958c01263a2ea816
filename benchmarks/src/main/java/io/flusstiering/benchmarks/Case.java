package io.flusstiering.benchmarks;

import java.util.Locale;
import java.util.function.Consumer;

/** What can be measured; {@link Options#USAGE} describes each. */
enum Case {
  LOG(Backlogs::log),
  KEYED(Backlogs::keyed),
  UPDATES(Updates::run),
  FIRST_LOAD(Backlogs::firstLoad),
  SHAPES(Backlogs::shapes),
  MANY_PARTITIONS(Backlogs::manyPartitions),
  BATCH_SIZES(Backlogs::batchSizes),
  ENCODER(EncoderAlone::run),
  SAME_CODEC(Backlogs::sameCodec),
  WARM_UPDATES(WarmUpdates::run),
  MERGES(Merges::run),
  BIG_BUCKET(BigBucket::run),
  INTERFACES(Interfaces::run),
  SINK(Sinks::append),
  KEYED_SINK(Sinks::keyed),
  COMPLETENESS(Completeness::run),
  SLOW_S3(SlowS3::run),
  BUSY_TABLES(Freshness::busyTables),
  COMPACTING(Freshness::compacting),
  MANY_TABLES(Freshness::manyTables),
  COORDINATOR_RESTART(Endurance::coordinatorRestart),
  PARTITIONS(Endurance::partitions),
  ROUNDS(Endurance::rounds);

  @SuppressWarnings("ImmutableEnumChecker") // References to static methods hold no state.
  private final Consumer<Bench> body;

  Case(Consumer<Bench> body) {
    this.body = body;
  }

  static Case named(String name) {
    for (Case known : values()) {
      if (known.label().equals(name)) {
        return known;
      }
    }
    throw new IllegalArgumentException("There is no case or option '" + name + "'.");
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  void run(Bench bench) {
    body.accept(bench);
  }
}
