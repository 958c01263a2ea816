package io.flusstiering.isolation;

import static java.util.jar.Attributes.Name.IMPLEMENTATION_VERSION;

import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.sql.Driver;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads the engine and its libraries from a directory inside a bundle jar, where nobody else finds
 * them.
 *
 * <p>What the bundle lacks is read from the host's class path but defined here. So a file system, a
 * catalog or a lake that the user adds is linked against our copies of Fluss, Paimon and Iceberg,
 * and is found by the name that it really has.
 */
final class BundleClassLoader extends URLClassLoader {
  private static final Logger LOG = LoggerFactory.getLogger(BundleClassLoader.class);

  /**
   * Shared with the job: the engine's interface, Flink, logging, and Hadoop with its login and
   * settings.
   */
  private static final List<String> SHARED =
      List.of(
          EngineFactory.class.getName(),
          "io.flusstiering.options.",
          "io.flusstiering.round.",
          "org.apache.flink.",
          "org.apache.hadoop.",
          "org.slf4j.",
          "org.apache.log4j.",
          "org.apache.logging.",
          "org.apache.commons.logging.",
          "ch.qos.logback.");

  /**
   * Hive is not a part of Hadoop, and its catalogs must see the lakes. S3A must see the credentials
   * that our copy of Fluss's client receives.
   */
  private static final List<String> NOT_SHARED =
      List.of("org.apache.hadoop.hive.", "org.apache.hadoop.fs.s3a.");

  static {
    registerAsParallelCapable();
  }

  private final ClassLoader host;

  /**
   * Open for as long as this loader lives. When a job ends, Flink closes and deletes its jars while
   * the enumerator is still handing back tables and removing files.
   */
  private final JarFile jar;

  private final String prefix;

  /** JDBC hands a driver only to callers that see the very class which has registered. */
  private final Set<String> drivers;

  BundleClassLoader(URL directory, ClassLoader host) throws IOException {
    // The parent is never asked for a class. Without it, Log4j would start anew for this loader.
    super("fluss-tiering", new URL[] {directory}, host);
    this.host = host;
    if (!(directory.openConnection() instanceof JarURLConnection connection)) {
      throw new IOException(directory + " is not in a jar");
    }
    connection.setUseCaches(false);
    jar = connection.getJarFile();
    prefix = connection.getEntryName();
    drivers = registerDrivers(host);
    requireOneVersion();
  }

  private static Set<String> registerDrivers(ClassLoader host) {
    Set<String> names = new HashSet<>();
    try {
      ServiceLoader.load(Driver.class, host)
          .forEach(driver -> names.add(driver.getClass().getName()));
    } catch (ServiceConfigurationError | LinkageError e) {
      LOG.warn("A JDBC driver cannot be loaded, nor can those after it: {}", e.toString());
    }
    return names;
  }

  /**
   * All bundles hold the classes that face Flink, which takes them from the first that it finds.
   */
  private void requireOneVersion() throws IOException {
    String running = getClass().getPackage().getImplementationVersion();
    Manifest manifest = jar.getManifest();
    String bundled =
        manifest == null ? null : manifest.getMainAttributes().getValue(IMPLEMENTATION_VERSION);
    if (running != null && bundled != null && !running.equals(bundled)) {
      jar.close();
      throw TieringException.permanent(
          "%s is fluss-tiering %s, but %s is %s. Use bundles of one version."
              .formatted(
                  jar.getName(),
                  bundled,
                  getClass().getProtectionDomain().getCodeSource().getLocation().getPath(),
                  running));
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      try {
        return loaded != null ? loaded : getPlatformClassLoader().loadClass(name);
      } catch (ClassNotFoundException notOfTheJdk) {
        return findClass(name);
      }
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    if (drivers.contains(name)
        || (SHARED.stream().anyMatch(name::startsWith)
            && NOT_SHARED.stream().noneMatch(name::startsWith))) {
      return host.loadClass(name);
    }
    String file = name.replace('.', '/') + ".class";
    JarEntry bundled = jar.getJarEntry(prefix + file);

    URL source = bundled != null ? getURLs()[0] : host.getResource(file);
    try (InputStream in =
        bundled != null ? jar.getInputStream(bundled) : host.getResourceAsStream(file)) {
      if (source == null || in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = in.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length, origin(source));
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  /** Hive's client fails unless its classes can name their jar. */
  private static CodeSource origin(URL resource) throws IOException {
    return new CodeSource(
        new URL(resource.toString().replaceFirst("^jar:(.*?)!/.*", "$1")), (CodeSigner[]) null);
  }

  @Override
  public @Nullable URL getResource(String name) {
    URL bundled = findResource(name);
    return bundled != null ? bundled : host.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    List<URL> all = Collections.list(findResources(name));
    all.addAll(Collections.list(host.getResources(name)));
    return Collections.enumeration(all);
  }
}
