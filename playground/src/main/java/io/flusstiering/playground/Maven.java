package io.flusstiering.playground;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Finds jars, named as {@code group:artifact:version}, in the local repository. Maven runs only
 * when something is missing, so a build fetches no more than it uses.
 */
final class Maven {
  // Earlier versions cannot fetch a jar whose parent POM is not published.
  private static final String PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.9.0";
  private static final Path REPOSITORY = Path.of(Build.property("maven.repository"));
  private static final Path CACHE = Build.root().resolve("playground/target/class-paths");

  private Maven() {}

  /** These jars alone. */
  static List<Path> jars(String... artifacts) {
    List<String> missing = Stream.of(artifacts).filter(a -> !Files.exists(jar(a))).toList();
    if (!missing.isEmpty()) {
      String items = elements("artifactItem", missing);
      // Copying is the one goal that ignores a jar's POM. Only its download is kept.
      run(
          "<build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId>"
              + "<version>3.9.0</version><configuration><artifactItems>"
              + items
              + "</artifactItems></configuration></plugin></plugins></build>",
          "copy",
          CACHE.resolve("last-download"));
    }
    return Stream.of(artifacts).map(Maven::jar).toList();
  }

  /** These jars and all that they need at run time. */
  static List<Path> withDependencies(String... artifacts) {
    String model =
        "<dependencies>" + elements("dependency", List.of(artifacts)) + "</dependencies>";
    Path list = CACHE.resolve(UUID.nameUUIDFromBytes(model.getBytes(UTF_8)).toString());
    if (!Files.exists(list) || !read(list).stream().allMatch(Files::exists)) {
      run(model, "build-classpath", list);
    }
    return read(list);
  }

  private static Path jar(String artifact) {
    String[] part = artifact.split(":", -1);
    String name = String.join("-", List.of(part).subList(1, part.length)) + ".jar";
    return REPOSITORY.resolve(Path.of(part[0].replace('.', '/'), part[1], part[2], name));
  }

  private static String elements(String tag, List<String> artifacts) {
    return artifacts.stream()
        .map(artifact -> artifact.split(":", -1))
        .map(
            part ->
                "<%s><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>%s</%s>"
                    .formatted(
                        tag,
                        part[0],
                        part[1],
                        part[2],
                        part.length > 3 ? "<classifier>" + part[3] + "</classifier>" : "",
                        tag))
        .collect(joining());
  }

  private static List<Path> read(Path list) {
    try {
      return Arrays.stream(Files.readString(list).split(File.pathSeparator)).map(Path::of).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a goal on a scratch project, and moves the goal's output, if any, to {@code result}. */
  private static synchronized void run(String model, String goal, Path result) {
    try (FileChannel turn =
        FileChannel.open(Directories.create(CACHE).resolve("lock"), CREATE, WRITE)) {
      // Two Mavens that fetch one file can spoil it, and tests run in several JVMs.
      turn.lock();
      Path project = Files.createTempDirectory(CACHE, "project");
      Files.writeString(
          project.resolve("pom.xml"),
          "<project><modelVersion>4.0.0</modelVersion><groupId>playground</groupId>"
              + "<artifactId>class-path</artifactId><version>0</version>"
              + model
              + "</project>");
      Path log = project.resolve("log");
      Path output = project.resolve("output");
      Process maven =
          new ProcessBuilder(
                  Path.of(Build.property("maven.home"), "bin", "mvn").toString(),
                  "--batch-mode",
                  "--quiet",
                  "-Dmaven.repo.local=" + REPOSITORY,
                  "-Dmdep.outputFile=" + output,
                  PLUGIN + ":" + goal)
              .directory(project.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      if (maven.onExit().join().exitValue() != 0) {
        throw new IllegalStateException("Maven could not fetch jars:\n" + Files.readString(log));
      }
      if (Files.exists(output)) {
        Files.move(output, result, StandardCopyOption.ATOMIC_MOVE);
      }
      Directories.delete(project);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
