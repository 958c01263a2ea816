package io.flusstiering.e2e.values;

import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.lake.Lake;
import io.flusstiering.paimon.PaimonRead;
import io.flusstiering.paimon.PaimonTieringFactory;
import io.flusstiering.playground.ClassPath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.fluss.types.DataType;

/** Reads with Paimon 1.3.1, which Fluss 0.9.1 uses, in a class loader that has no other Paimon. */
final class OldPaimon {
  private static final ClassLoader LOADER =
      loader(
          ClassPath.paimon131()
              .plus(ClassPath.hadoop())
              .plus(ClassPath.logging())
              .plus(ClassPath.of(PaimonDirectory.class))
              .plus(ClassPath.of(PaimonRead.class))
              .plus(ClassPath.of(PaimonTieringFactory.class))
              .plus(ClassPath.of(Lake.class))
              .plus(ClassPath.of(DataType.class)),
          ClassLoader.getPlatformClassLoader());

  private OldPaimon() {}

  @SuppressWarnings("unchecked") // It is what PaimonDirectory.read returns.
  static List<List<Object>> read(Path dir, List<String> columns) throws Exception {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(LOADER);
    try {
      Class<?> reader = LOADER.loadClass(PaimonDirectory.class.getName());
      return (List<List<Object>>)
          reader
              .getMethod("read", Path.class, List.class)
              .invoke(reader.getConstructor().newInstance(), dir, columns);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  static URLClassLoader loader(ClassPath classPath, ClassLoader parent) {
    List<URL> urls = new ArrayList<>();
    try {
      for (Path entry : classPath.entries()) {
        urls.add(entry.toUri().toURL());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new URLClassLoader(urls.toArray(URL[]::new), parent);
  }
}
