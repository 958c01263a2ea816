package io.flusstiering.playground.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** What can go wrong. The faults that cost the start of a JVM are the rare ones. */
public enum Fault {
  KILL_JOB(1),
  KILL_TASK_MANAGER(1),
  KILL_COORDINATOR(1),
  KILL_TABLET_SERVER(1),
  SECOND_JOB(1),
  FREEZE_TASK_MANAGER_UNTIL_LOST(1),
  FREEZE_TASK_MANAGER(6),
  FREEZE_JOB_MANAGER(4),
  FREEZE_COORDINATOR(5),
  FREEZE_TABLET_SERVER(5),
  FAIL_FILE_CALLS(14),
  SLOW_FILE_CALLS(7);

  private final int weight;

  Fault(int weight) {
    this.weight = weight;
  }

  /** One of each kind first, then shuffled decks that hold each kind as often as its weight. */
  static List<Fault> draw(int count, Random random) {
    List<Fault> drawn = new ArrayList<>(List.of(values()));
    Collections.shuffle(drawn, random);
    while (drawn.size() < count) {
      List<Fault> deck = new ArrayList<>();
      for (Fault fault : values()) {
        deck.addAll(Collections.nCopies(fault.weight, fault));
      }
      Collections.shuffle(deck, random);
      drawn.addAll(deck);
    }
    return drawn.subList(0, count);
  }
}
