package io.flusstiering.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.round.SinkCheckpoint;
import io.flusstiering.round.SinkFileScope;
import io.flusstiering.round.SinkFiles;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class SinkStateTest {
  private static final List<SinkFiles> FILES =
      List.of(new SinkFiles("t", 3, new byte[] {9}, new SinkFileScope("w", 7)));

  private static final String VERSION_1 =
      "00000001 000173 000163 00000001"
          + " 0000000000000007 000170 00000000000003e8 01 00000001"
          + " 000174 0000000000000003 00000001 09";

  @Test
  void theFirstFormatReads() throws IOException {
    assertThat(read(VERSION_1))
        .usingRecursiveComparison()
        .isEqualTo(
            new SinkState(
                "s",
                "c",
                List.of(
                    new SinkCheckpoint(
                        7,
                        "p",
                        1000L,
                        true,
                        List.of(new SinkFiles("t", 3, new byte[] {9}, SinkFileScope.NONE))))));
  }

  @Test
  void otherBytesAreRefused() {
    assertThatThrownBy(() -> read("00000003")).hasMessageContaining("Upgrade fluss-tiering");
    assertThatThrownBy(() -> read(VERSION_1 + "00")).hasMessageContaining("left over");
  }

  @Test
  void aCheckpointTakesAlongThoseOfWhichNoNoticeCame() throws IOException {
    SinkState state =
        SinkState.fromBytes(
            SinkState.fresh()
                .plus(1, null, false, FILES)
                .plus(2, 5L, false, List.of())
                .plus(3, 6L, false, FILES)
                .toBytes());
    List<SinkCheckpoint> due = state.upTo(2);
    assertThat(due).extracting(SinkCheckpoint::watermark).containsExactly(null, 5L);
    assertThat(state.without(due).committed()).isEqualTo(due.get(0).position());
    assertThat(state.without(due).pending()).extracting(SinkCheckpoint::id).containsExactly(3L);
  }

  private static SinkState read(String hex) throws IOException {
    return SinkState.fromBytes(HexFormat.of().parseHex(hex.replace(" ", "")));
  }
}
