package io.flusstiering.merge;

import io.flusstiering.lake.TableFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A table's own files, on the heap. */
final class MemoryFiles implements TableFiles {
  private final Map<String, ByteArrayOutputStream> files = new ConcurrentHashMap<>();

  @Override
  public OutputStream create(String name) {
    return files.compute(name, (unused, old) -> new ByteArrayOutputStream());
  }

  @Override
  public InputStream open(String name) {
    return new ByteArrayInputStream(files.get(name).toByteArray());
  }

  @Override
  public List<Entry> list(String directory) {
    return files.keySet().stream()
        .filter(name -> name.startsWith(directory + "/"))
        .map(name -> new Entry(name.substring(directory.length() + 1), 0))
        .toList();
  }

  @Override
  public void delete(String name) {
    files.remove(name);
  }
}
