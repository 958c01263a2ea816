package io.flusstiering.flink.source;

import io.flusstiering.round.Plan;
import io.flusstiering.round.Round;
import io.flusstiering.round.Slice;
import io.flusstiering.round.Split;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shares out the splits of rounds among the readers. Only the coordinator's thread uses it. */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

  /** What a split costs beyond its rows, in rows. A kv snapshot's size is not known ahead. */
  private static final long SPLIT_COST = 5_000;

  private final SplitEnumeratorContext<Stateless> context;

  /** For each open round, the work that it gave to each reader. */
  private final Map<String, Map<Integer, Long>> open = new HashMap<>();

  Dispatcher(SplitEnumeratorContext<Stateless> context) {
    this.context = context;
  }

  boolean hasReaders() {
    return !context.registeredReaders().isEmpty();
  }

  boolean hasAllReaders() {
    return context.registeredReaders().size() == context.currentParallelism();
  }

  void start(Round round, Plan plan) {
    List<Integer> readers = context.registeredReaders().keySet().stream().sorted().toList();
    Map<Integer, Long> load = new HashMap<>();
    open.values()
        .forEach(work -> work.forEach((reader, cost) -> load.merge(reader, cost, Long::sum)));
    Map<Integer, Long> given = new HashMap<>();
    Map<Integer, List<Split>> assigned = new HashMap<>();
    for (Split split : largestFirst(round, plan)) {
      int reader =
          plan.keyed()
              ? readers.get(Math.floorMod(home(round, split.slice()), readers.size()))
              : readers.stream()
                  .min(Comparator.comparing(r -> load.getOrDefault(r, 0L)))
                  .orElseThrow();
      load.merge(reader, split.slice().offsets() + SPLIT_COST, Long::sum);
      given.merge(reader, split.slice().offsets() + SPLIT_COST, Long::sum);
      assigned.computeIfAbsent(reader, unused -> new ArrayList<>()).add(split);
    }
    open.put(round.id(), given);
    long offsets = plan.slices().stream().mapToLong(Slice::offsets).sum();
    LOG.info(
        "Round {} of {} starts: {} offsets in {} splits, by the {}",
        round.id(),
        round.table(),
        offsets,
        round.splitCount(),
        round.writePath());
    context.sendEventToSourceReader(
        readers.get(0), new Message.Started(round, offsets, sourceOperator()));
    assigned.forEach(
        (reader, splits) -> context.sendEventToSourceReader(reader, new Message.Assigned(splits)));
  }

  void end(Round round) {
    open.remove(round.id());
  }

  void abandon(Round round) {
    end(round);
    for (int reader : context.registeredReaders().keySet()) {
      context.sendEventToSourceReader(reader, new Message.Abandoned(round.table(), round.id()));
    }
  }

  /** Flink tells an enumerator its operator's id only as a variable of its metrics. */
  private OperatorID sourceOperator() {
    String id = context.metricGroup().getAllVariables().get(ScopeFormat.SCOPE_OPERATOR_ID);
    return new OperatorID(HexFormat.of().parseHex(Objects.requireNonNull(id)));
  }

  private static List<Split> largestFirst(Round round, Plan plan) {
    return IntStream.range(0, plan.slices().size())
        .mapToObj(index -> round.split(index, plan.slices().get(index)))
        .sorted(Comparator.comparingLong(split -> -split.slice().offsets()))
        .toList();
  }

  /** The same in every round, and consecutive for the buckets of a partition. */
  private static long home(Round round, Slice slice) {
    long partition = Objects.requireNonNullElse(slice.bucket().partitionId(), 0L);
    return round.table().id() + partition + slice.bucket().id();
  }
}
