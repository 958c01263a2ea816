package io.flusstiering.verify;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;

/** Spreads sightings over local files by their keys, and then matches one file at a time. */
public final class Comparison implements Closeable {
  /** About 60 MB of heap. */
  private static final long KEYS_A_FILE = 500_000;

  /** Half of the open files that a process is usually allowed. */
  private static final int MOST_FILES = 512;

  private final Path directory;
  private final List<DataOutputStream> files = new ArrayList<>();
  private final long[] counts;

  /** Makes room for about so many rows. */
  public Comparison(Path tempDirectory, long rows) throws IOException {
    directory = Files.createTempDirectory(tempDirectory, "verify-");
    counts = new long[(int) Math.min(MOST_FILES, rows / KEYS_A_FILE + 1)];
    for (int i = 0; i < counts.length; i++) {
      files.add(new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file(i)))));
    }
  }

  public void add(Sighting sighting) throws IOException {
    int file = Math.floorMod(sighting.key().high(), counts.length);
    sighting.writeTo(files.get(file));
    counts[file]++;
  }

  public Matcher match() throws IOException {
    Matcher matcher = new Matcher();
    for (int i = 0; i < counts.length; i++) {
      files.get(i).close();
      try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file(i))))) {
        for (long read = 0; read < counts[i]; read++) {
          matcher.add(Sighting.readFrom(in));
        }
      }
      matcher.settle();
    }
    return matcher;
  }

  private Path file(int index) {
    return directory.resolve(String.valueOf(index));
  }

  @Override
  public void close() throws IOException {
    files.forEach(IOUtils::closeQuietly);
    FileUtils.deleteDirectory(directory.toFile());
  }
}
