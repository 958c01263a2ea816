package io.flusstiering.merge;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TurnTest {
  private final MemoryFiles files = new MemoryFiles();

  @Test
  void othersWaitForACommitThatWasOvertaken() throws IOException {
    Turn overtaken = new Turn(files);
    overtaken.claim(Duration.ofMinutes(1));
    String ticket = Folder.TURNS.list(files).get(0);

    assertThat(overtaken.await(() -> {})).isFalse();
    assertThat(new Turn(files).await(() -> files.delete(ticket))).isTrue();
  }

  @Test
  void nobodyWaitsForALapsedTicketOrAStrayFile() throws IOException {
    for (String name : new String[] {"1_2_killed", ".DS_Store", "not_a_ticket"}) {
      files.create(Folder.TURNS.file(name)).close();
    }

    assertThat(new Turn(files).await(() -> {})).isFalse();
  }
}
