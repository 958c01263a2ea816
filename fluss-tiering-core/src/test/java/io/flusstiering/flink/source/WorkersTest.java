package io.flusstiering.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.round.TieringException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkersTest {
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();
  private final List<Integer> stallCounts = new CopyOnWriteArrayList<>();

  /** Waiting for it takes no notice of interrupts. */
  private final CompletableFuture<String> gate = new CompletableFuture<>();

  private volatile Duration timeout = Duration.ofHours(1);
  private final Workers workers =
      new Workers(
          "test",
          stalls -> {
            stallCounts.add(stalls);
            return stalls == 0 ? timeout : Duration.ofHours(1);
          });

  @AfterEach
  void close() {
    gate.complete("end");
    workers.close(Duration.ZERO);
  }

  @Test
  void aLaneOutlivesAFailure() throws InterruptedException {
    submit("lane", gate::join);
    submit(
        "lane",
        () -> {
          throw TieringException.permanent("broken");
        });
    submit("lane", () -> "third");
    gate.complete("first");
    assertThat(List.of(events.take(), events.take(), events.take()))
        .containsExactlyInAnyOrder("done first", "failed broken", "done third");
  }

  @Test
  void hungLanesHoldUpTheirOwnTasksButNoOthers() throws InterruptedException {
    for (int lane = 0; lane < 6; lane++) {
      submit(lane, gate::join);
      submit(lane, () -> "behind");
    }
    submit("free", () -> "free");
    assertThat(events.take()).isEqualTo("done free");
    assertThat(events).isEmpty();
  }

  @Test
  void aStalledTaskFailsAndItsLaneGoesOnWithMoreTime() throws InterruptedException {
    timeout = Duration.ofSeconds(1);
    submit("lane", gate::join);
    assertThat(events.take()).startsWith("failed Work made no progress for 1 s");
    submit("lane", () -> "next");
    assertThat(events.take()).isEqualTo("done next");
    assertThat(stallCounts).contains(2);
    gate.complete("result");
    assertThat(events.take()).isEqualTo("late result");
  }

  @Test
  void aCancelledLaneDropsItsTasksButHandsOverALateResult() throws InterruptedException {
    submit(
        "lane",
        () -> {
          events.add("running");
          return gate.join();
        });
    submit("lane", () -> "dropped");
    assertThat(events.take()).isEqualTo("running");
    workers.cancel("lane");
    gate.complete("files");
    assertThat(events.take()).isEqualTo("late files");
    workers.close(Duration.ofMinutes(1));
    assertThat(events).isEmpty();
  }

  private void submit(Object lane, Supplier<String> work) {
    workers.submit(
        lane,
        new Workers.Task<String>(
            "Work",
            alive -> work.get(),
            result -> events.add("done " + result),
            reason -> events.add("failed " + reason.getMessage()),
            result -> events.add("late " + result)));
  }
}
