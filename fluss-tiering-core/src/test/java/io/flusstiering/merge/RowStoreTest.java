package io.flusstiering.merge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowStoreTest {

  @Test
  void itEqualsAMapWhileRowsGrowShrinkAndGo(@TempDir Path directory) throws IOException {
    Random random = new Random(1);
    Map<List<Object>, Row> model = new HashMap<>();
    Row found = new Row();
    try (RowStore store = new RowStore(new int[] {0, 2}, directory)) {
      for (int step = 0; step < 30_000; step++) {
        // Among the texts are some as long as a number, and some too long for the index.
        long number = (random.nextInt(60) - 30L) << (random.nextBoolean() ? 0 : 50);
        String text = "k".repeat(random.nextInt(20));
        Row row = new Row();
        row.putLong(number);
        row.putBytes(new byte[random.nextInt(step % 5_000 == 0 ? 200_000 : 300)]);
        row.putBytes(text.getBytes(UTF_8));

        Row before = model.remove(List.of(number, text));
        assertThat(store.find(row, found)).isEqualTo(before != null);
        assertThat(before == null || before.sameAs(found)).isTrue();
        if (random.nextInt(3) == 0) {
          store.remove(row);
        } else {
          store.put(row);
          model.put(List.of(number, text), row);
        }
      }

      assertThat(store.size()).isEqualTo(model.size());
      store.forEach(
          row ->
              assertThat(model.remove(List.of(row.getLong(0), new String(row.getBytes(2), UTF_8))))
                  .matches(row::sameAs));
      assertThat(model).isEmpty();
    }
  }
}
