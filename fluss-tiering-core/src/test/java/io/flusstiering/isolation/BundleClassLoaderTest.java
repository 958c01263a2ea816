package io.flusstiering.isolation;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BundleClassLoaderTest {
  @Test
  void classesLoadAfterFlinkHasDeletedTheJar(@TempDir Path dir) throws Exception {
    String file = Engines.class.getName().replace('.', '/') + ".class";
    Path jar = dir.resolve("job.jar");
    try (var out = new JarOutputStream(Files.newOutputStream(jar));
        var in = Engines.class.getClassLoader().getResourceAsStream(file)) {
      out.putNextEntry(new JarEntry("hidden/"));
      out.putNextEntry(new JarEntry("hidden/" + file));
      in.transferTo(out);
    }
    URL hidden = new URL("jar:" + jar.toUri() + "!/hidden/");
    try (var loader = new BundleClassLoader(hidden, ClassLoader.getPlatformClassLoader())) {
      Files.delete(jar);
      assertThat(loader.loadClass(Engines.class.getName()).getClassLoader()).isSameAs(loader);
    }
  }
}
