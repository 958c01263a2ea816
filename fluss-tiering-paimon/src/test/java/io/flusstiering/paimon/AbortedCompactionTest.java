package io.flusstiering.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.lake.TableUpkeep.Effort;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.fluss.row.GenericRow;
import org.junit.jupiter.api.Test;

/** A compaction that is not committed deletes its own output, and no file of the table. */
class AbortedCompactionTest extends PaimonFixture {
  private static final int BUCKET_COUNT = 16;

  @Test
  void cancellationKeepsFilesThatOnlyChangedLevel() throws IOException {
    List<List<Object>> expectedRows = createTable("changelog-producer=lookup");
    List<String> expectedFiles = filesOnDisk("data-");

    TableUpkeep.Pace cancellation =
        () -> {
          if (countChangelogFiles() > BUCKET_COUNT / 2) {
            throw new InterruptedIOException("Cancelled");
          }
        };

    assertThatThrownBy(
            () -> load().upkeep().orElseThrow().compact(Effort.ROUTINE, temp, cancellation))
        .hasRootCauseMessage("Cancelled");

    assertThat(filesOnDisk("data-")).containsExactlyInAnyOrderElementsOf(expectedFiles);
    assertThat(read()).containsExactlyInAnyOrderElementsOf(expectedRows);
  }

  @Test
  void conflictWithAnotherJobKeepsFilesThatOnlyChangedLevel() throws IOException {
    List<List<Object>> expectedRows = createTable("changelog-producer=lookup");
    TableUpkeep concurrentJob = load().upkeep().orElseThrow();
    AtomicBoolean started = new AtomicBoolean();
    TableUpkeep.Pace conflict =
        () -> {
          if (!started.getAndSet(true)) {
            try {
              assertThat(concurrentJob.compact(Effort.ROUTINE, temp)).isTrue();
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        };

    assertThatThrownBy(() -> load().upkeep().orElseThrow().compact(Effort.ROUTINE, temp, conflict))
        .isInstanceOf(CommitRefusedException.class);

    assertThat(read()).containsExactlyInAnyOrderElementsOf(expectedRows);
    assertThat(filesOnDisk("changelog-")).hasSize(BUCKET_COUNT);
  }

  private List<List<Object>> createTable(String options) throws IOException {
    create(List.of("id"), List.of(), "bucket=" + BUCKET_COUNT + " " + options);
    append(IntStream.range(0, 500).mapToObj(id -> row(id, "v")).toArray(GenericRow[]::new));
    return IntStream.range(0, 500).mapToObj(id -> List.<Object>of(id, "v")).toList();
  }

  private int countChangelogFiles() {
    try {
      return filesOnDisk("changelog-").size();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
