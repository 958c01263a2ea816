package io.flusstiering.merge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The bytes are those of docs/formats.md, and must never change. */
class RowFileTest {
  private static final List<String> COLUMNS = List.of("a", "b", "c", "d", "e", "f", "g");
  private static final String VERSION_1 =
      """
      00000001 00000007 000161 000162 000163 000164 000165 000166 000167
      00000043 0000003f 04
      0a 7fffffffffffffff
      0a 400fffffffffffff
      12 8000000000000000 000000000000007d
      12 8000000000000001 0000000000000002
      04 6869
      8380808000 00
      01
      00000000"""
          .replaceAll("\\s", "");

  private final MemoryFiles files = new MemoryFiles();

  @Test
  void versionOneIsWrittenAndRead() throws IOException {
    Row row = new Row().start(Row.DELETE);
    row.putLong(-1);
    row.putDouble(-1);
    row.putDecimal(new BigDecimal("1.25"));
    row.putTimestamp(1, 2);
    row.putBytes("hi".getBytes(UTF_8));
    int begun = row.beginNested();
    row.putNull();
    row.endNested(begun);
    row.putGap();
    write(row);

    try (InputStream in = new ZstdInputStream(files.open("file"))) {
      assertThat(HexFormat.of().formatHex(in.readAllBytes())).isEqualTo(VERSION_1);
    }
    store(VERSION_1);
    assertThat(read(COLUMNS)).singleElement().matches(row::sameAs);
    assertThat(read(List.of("added", "e")))
        .singleElement()
        .matches(found -> found.isGap(0) && found.sameCell(1, row, 4));
  }

  @Test
  void aRowMayBeLargerThanABlock() throws IOException {
    Row small = new Row();
    Row large = new Row();
    for (int i = 0; i < COLUMNS.size(); i++) {
      small.putNull();
      large.putBytes(new byte[100_000]);
    }
    write(small, large, small);

    assertThat(read(COLUMNS))
        .map(Row::length)
        .containsExactly(small.length(), large.length(), small.length());
  }

  @Test
  void aLaterVersionIsRefused() throws IOException {
    store("00000002");

    assertThatThrownBy(() -> read(COLUMNS)).hasMessageContaining("format 2. Upgrade");
  }

  @Test
  void aWritersResultOfVersionOneIsRead() throws IOException {
    byte[] stored = HexFormat.of().parseHex("46544d53" + "00000001" + "000166" + "00000001000161");

    assertThat(Staged.fromBytes(stored))
        .contains(new Staged("f", List.of("a"), RetractionMode.FLUSS_CHANGELOG));
  }

  private void write(Row... rows) throws IOException {
    try (RowFile file = new RowFile(files, "file", COLUMNS)) {
      for (Row row : rows) {
        file.write(row);
      }
      file.finish();
    }
  }

  private void store(String hex) throws IOException {
    try (OutputStream out = files.create("file")) {
      out.write(Zstd.compress(HexFormat.of().parseHex(hex)));
    }
  }

  private List<Row> read(List<String> columns) throws IOException {
    List<Row> rows = new ArrayList<>();
    RowFile.read(
        files,
        "file",
        columns,
        borrowed -> {
          Row copy = new Row().start(borrowed.kind());
          for (int i = 0; i < columns.size(); i++) {
            copy.putCell(borrowed, i);
          }
          rows.add(copy);
        });
    return rows;
  }
}
