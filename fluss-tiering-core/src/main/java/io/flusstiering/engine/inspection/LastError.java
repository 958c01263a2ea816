package io.flusstiering.engine.inspection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Optional;

/**
 * Why a table's rounds last failed, kept beside the lake table. It is never removed: a later commit
 * shows that it is over. docs/formats.md has the format.
 */
record LastError(Instant time, boolean permanent, String message) {
  static final String DIRECTORY = "last-error";
  private static final String VERSION = "1";
  private static final int MOST_BYTES = 64 * 1024;

  /** Empty also if the note is of a later version, or is being written just now. */
  static Optional<LastError> read(LakeTable lake, String writer) throws IOException {
    Optional<TableFiles> files = lake.files();
    if (files.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = files.get().open(DIRECTORY + "/" + writer)) {
      String[] lines = new String(in.readNBytes(MOST_BYTES), UTF_8).split("\n", 4);
      return lines.length == 4 && lines[0].equals(VERSION)
          ? Optional.of(new LastError(Instant.parse(lines[1]), lines[2].equals("paused"), lines[3]))
          : Optional.empty();
    } catch (FileNotFoundException never) {
      return Optional.empty();
    }
  }

  void write(LakeTable lake, String writer) throws IOException {
    Optional<TableFiles> files = lake.files();
    if (files.isPresent()) {
      try (OutputStream out = files.get().create(DIRECTORY + "/" + writer)) {
        String state = permanent ? "paused" : "failing";
        out.write(String.join("\n", VERSION, time.toString(), state, message).getBytes(UTF_8));
      }
    }
  }
}
