package io.flusstiering.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyIndexTest {
  @TempDir private Path directory;

  @Test
  void behavesLikeAMap() throws IOException {
    Random random = new Random(1);
    Map<String, Long> model = new HashMap<>();
    try (KeyIndex index = new KeyIndex(directory)) {
      for (long step = 0; step < 100_000; step++) {
        String key = random.nextInt(500) + "\0".repeat(random.nextInt(20));
        byte[] bytes = (key + "ignored").getBytes(UTF_8);
        boolean removes = random.nextInt(3) == 0;
        Long expected = removes ? model.remove(key) : model.put(key, step);
        assertThat(
                removes ? index.remove(bytes, key.length()) : index.put(bytes, key.length(), step))
            .isEqualTo(expected == null ? KeyIndex.ABSENT : expected);
      }
      assertThat(index.size()).isEqualTo(model.size());
    }
  }

  @Test
  void growsOverSeveralSegmentsAndShowsNoFile() throws IOException {
    int keys = 1_000_000;
    try (KeyIndex index = new KeyIndex(directory)) {
      for (long key = 0; key < keys; key++) {
        index.put(key, key + 1);
      }
      assertThat(directory).isEmptyDirectory();
      assertThat(LongStream.range(0, keys).filter(key -> index.remove(key) == key + 1).count())
          .isEqualTo(keys);
      assertThat(index.size()).isZero();
    }
  }
}
