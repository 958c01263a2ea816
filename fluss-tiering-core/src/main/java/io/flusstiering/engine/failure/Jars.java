package io.flusstiering.engine.failure;

import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names the jar that a failure lacks, or the jars that do not fit together. */
final class Jars {
  private record Need(Pattern sign, String jars) {
    Need(String sign, String jars) {
      this(Pattern.compile(sign), jars);
    }
  }

  /** By the class that is missing; the first match counts. */
  private static final List<Need> CLASSES =
      List.of(
          new Need(
              "org.apache.(hadoop.hive|thrift)|com.facebook.fb303",
              "A Hive catalog needs Hive's client. Put hive-exec, hive-metastore and libfb303"),
          new Need(
              "org.apache.hadoop.fs.s3a",
              "s3a:// needs Hadoop's S3 support. Put hadoop-aws and the AWS SDK bundle"),
          new Need(
              "org.apache.hadoop",
              "This lake needs Hadoop. Put hadoop-client-api and hadoop-client-runtime"),
          new Need(
              "software.amazon.awssdk",
              "Iceberg needs the AWS SDK for S3 and Glue. Put iceberg-aws-bundle"));

  /** By what a library says when it has looked for a plugin in vain. */
  private static final List<Need> PLUGINS =
      List.of(
          new Need(
              "No suitable driver",
              "No JDBC driver takes option 'datalake.<format>.uri'. Correct it, or put the driver's jar"),
          new Need(
              "Could not find a file system implementation for scheme '(\\w+)'",
              "Fluss keeps its remote data on $1://. Put the jar fluss-fs-$1"),
          new Need(
              "No FileSystem for scheme:? \"?s3\\b",
              "The lake cannot reach s3://. On Iceberg, set its option io-impl to"
                  + " org.apache.iceberg.aws.s3.S3FileIO, and put iceberg-aws-bundle"),
          new Need(
              "No FileSystem for scheme:? \"?(\\w+)",
              "The lake cannot reach $1://. Check the address and, on Iceberg, the option io-impl."
                  + " Or put the jar for that file system"));

  private static final Pattern OFF_HEAP = Pattern.compile("Metaspace|[dD]irect buffer memory");
  private static final String WHERE = " in Flink's lib.";
  private static final Pattern CLASS_NAME = Pattern.compile("(?:[a-z]\\w*[./])+[A-Z][\\w$]*");

  private Jars() {}

  static Optional<String> advice(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    boolean missing =
        failure instanceof ClassNotFoundException
            || (failure instanceof NoClassDefFoundError && !message.contains("initialize"));
    if (missing) {
      String unknown =
          "The class %s is missing. Correct the option that names it, or put its jar%s"
              .formatted(message.replace('/', '.'), WHERE);
      return Optional.of(firstMatch(CLASSES, message).orElse(unknown) + neededBy(failure));
    }
    if (failure instanceof OutOfMemoryError && OFF_HEAP.matcher(message).find()) {
      return Optional.of(
          ("The JVM is out of memory (%s). Each job that brings its own bundle jar takes some,"
                  + " so put the bundle in Flink's lib and restart Flink. If it is there,"
                  + " raise Flink's off-heap or metaspace size.")
              .formatted(message.lines().findFirst().orElse("")));
    }
    if (failure instanceof IncompatibleClassChangeError || failure instanceof VerifyError) {
      return Optional.of(clash(failure, message));
    }
    return firstMatch(PLUGINS, message);
  }

  private static Optional<String> firstMatch(List<Need> needs, String message) {
    for (Need need : needs) {
      Matcher sign = need.sign().matcher(message);
      if (sign.find()) {
        return Optional.of(need.sign().matcher(sign.group()).replaceFirst(need.jars()) + WHERE);
      }
    }
    return Optional.empty();
  }

  /** A jar of the user's that lacks its own dependencies may rather have to go. */
  private static String neededBy(Throwable failure) {
    List<String> ours = holder(Jars.class.getName()).toList();
    return caller(failure)
        .flatMap(Jars::holder)
        .filter(jar -> failure instanceof NoClassDefFoundError && !ours.contains(jar))
        .map(jar -> " It is needed by " + jar + ".")
        .collect(Collectors.joining());
  }

  private static Stream<String> caller(Throwable failure) {
    return Stream.of(failure.getStackTrace()).limit(1).map(StackTraceElement::getClassName);
  }

  /** The class that failed to link, and those that it wanted, tell the jars. */
  private static String clash(Throwable failure, String message) {
    Stream<String> named = CLASS_NAME.matcher(message).results().map(MatchResult::group);
    List<String> jars =
        Stream.concat(caller(failure), named).flatMap(Jars::holder).distinct().toList();
    return "These jars do not fit together: %s. Remove one, or match their versions. (%s: %s)"
        .formatted(
            String.join(", ", jars),
            failure.getClass().getSimpleName(),
            message.lines().findFirst().orElse(""));
  }

  private static Stream<String> holder(String className) {
    URL found = Jars.class.getClassLoader().getResource(className.replace('.', '/') + ".class");
    return Stream.ofNullable(found)
        .filter(url -> url.getProtocol().equals("jar"))
        .map(url -> url.getPath().replaceFirst("!/.*", "").replaceFirst("^file:", ""));
  }
}
