package io.flusstiering.flink.source;

import io.flusstiering.round.Round;
import io.flusstiering.round.Written;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Gathers the splits of rounds, which may come before the round itself or after its end. */
final class OpenRounds {
  /** Far more than can be abandoned while one message is under way. */
  private static final int REMEMBERED = 10_000;

  private final BiConsumer<Round, List<Written>> complete;
  private final Consumer<List<Written>> discard;
  private final Map<String, Round> rounds = new HashMap<>();
  private final Map<String, List<Written>> splits = new HashMap<>();
  private final Set<String> abandoned = new LinkedHashSet<>();

  OpenRounds(BiConsumer<Round, List<Written>> complete, Consumer<List<Written>> discard) {
    this.complete = complete;
    this.discard = discard;
  }

  void expect(Round round) {
    if (!abandoned.contains(round.id())) {
      rounds.put(round.id(), round);
      completeIfWhole(round.id());
    }
  }

  void add(Written written) {
    String id = written.split().roundId();
    if (abandoned.contains(id)) {
      discard.accept(List.of(written));
    } else {
      splits.computeIfAbsent(id, unused -> new ArrayList<>()).add(written);
      completeIfWhole(id);
    }
  }

  /** Has no effect on a round that is complete already: its files are its commit's business. */
  void abandon(String id) {
    if (abandoned.add(id) && abandoned.size() > REMEMBERED) {
      abandoned.remove(abandoned.iterator().next());
    }
    rounds.remove(id);
    List<Written> written = splits.remove(id);
    if (written != null) {
      discard.accept(written);
    }
  }

  void abandonAll() {
    List.copyOf(splits.keySet()).forEach(this::abandon);
  }

  private void completeIfWhole(String id) {
    Round round = rounds.get(id);
    List<Written> written = splits.getOrDefault(id, List.of());
    if (round != null && written.size() == round.splitCount()) {
      rounds.remove(id);
      splits.remove(id);
      complete.accept(round, written);
    }
  }
}
