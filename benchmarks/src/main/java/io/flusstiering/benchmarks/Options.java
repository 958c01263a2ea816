package io.flusstiering.benchmarks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** The command line. */
record Options(
    List<Case> cases,
    List<String> lakes,
    List<Job> jobs,
    double scale,
    double warmUp,
    int runs,
    List<String> shapes,
    List<Path> dataFiles,
    List<String> jvmFlags,
    Path dir,
    boolean help) {

  static final String USAGE =
      """
      Usage: ./benchmark [CASE...] [OPTION...]

      Cases beside the stock job (default: log keyed updates):
        log           TPC-H lineitem as a log table
        keyed         lineitem as a primary-key table
        updates       the same, where half the changes update rows that are in the lake already
        first-load    a quarter of keyed lineitem, from the server's kv snapshots
        shapes        wide, sparse, nested and long rows, random updates, small and large producer
                      batches, one partition, row-format logs, and a tiny table
        many-partitions  2 million rows in 1,000 partitions
      Cases beside the lake's own Flink sink:
        sink          lineitem, appended by SQL
        keyed-sink    lineitem with its key, loaded and then updated; ours also in each merge mode
      Cases for our job alone:
        encoder       lineitem from memory to Parquet beside DuckDB and pyarrow (.ci/install-servers)
        batch-sizes   32 and 128 columns in batches of 128 and 1,024 rows, for a profiler
        same-codec    log, with both lakes at zstd level 1
        warm-updates  a warm round of 10,000 updates on 2 and on 20 million narrow rows
        merges        merging 10,000 and 100,000 changes into 0.5 and 5 million narrow rows
        big-bucket    one primary-key bucket ten times the size of the heap
        interfaces    log, as the service and as a mirror by command line, DataStream and SQL
        completeness  log by year of shipping, with watermarks and mark-done off and on
        slow-s3       small rounds and log, with 50 ms on every S3 call (needs .ci/install-servers)

      Cases for our job with default options, in a default TaskManager's memory:
        busy-tables   write to lake: 25 log and 25 keyed tables at 10 s, and a broken one
        compacting    the same tables, while lineitem is compacted from 60 files
        many-tables   write to lake: 500 log tables at 60 s
        coordinator-restart  from a killed coordinator being up again to rows being tiered
        partitions    rounds of a table with 2,000 active partitions
        rounds        heap, direct memory, threads and open files over 1,000 rounds
      Options:
        --lake paimon|iceberg  one lake only
        --only ours|stock      one job only
        --scale NUMBER         multiplies the rows, tables or rounds; lineitem has 6 million at 1
        --warm-up NUMBER       size of the warm-up table relative to the timed one (default 1)
        --runs NUMBER          runs of each job, taken in turn (default 3)
        --shape NAME           in shapes, interfaces and sink, this one only; may be repeated
        --data FILE            in the same, your CSV, JSON or Parquet file; may be repeated
        --jvm-flag FLAG        a flag for the job's JVM, such as a profiler's; may be repeated
        --dir PATH             where data and logs go (default target/benchmark)
      """;

  private static final List<String> LAKES = List.of("paimon", "iceberg");

  static Options parse(String... args) {
    List<Case> cases = new ArrayList<>();
    List<String> lakes = LAKES;
    List<Job> jobs = List.of(Job.values());
    double scale = 1;
    double warmUp = 1;
    int runs = 3;
    List<String> shapes = new ArrayList<>();
    List<Path> dataFiles = new ArrayList<>();
    List<String> jvmFlags = new ArrayList<>();
    Path dir = Path.of("target", "benchmark");
    boolean help = false;
    for (Iterator<String> rest = List.of(args).iterator(); rest.hasNext(); ) {
      String arg = rest.next();
      switch (arg) {
        case "--lake" -> lakes = List.of(choice(arg, rest, LAKES));
        case "--only" -> jobs = List.of(choice(arg, rest, List.of(Job.values())));
        case "--scale" -> scale = positive(arg, rest);
        case "--warm-up" -> warmUp = positive(arg, rest);
        case "--runs" -> runs = (int) Math.ceil(positive(arg, rest));
        case "--shape" -> shapes.add(value(arg, rest));
        case "--data" -> dataFiles.add(Path.of(value(arg, rest)).toAbsolutePath());
        case "--jvm-flag" -> jvmFlags.add(value(arg, rest));
        case "--dir" -> dir = Path.of(value(arg, rest));
        case "--help", "-h" -> help = true;
        default -> cases.add(Case.named(arg));
      }
    }
    return new Options(
        cases.isEmpty()
            ? List.of(Case.LOG, Case.KEYED, Case.UPDATES)
            : cases.stream().distinct().toList(),
        lakes,
        jobs,
        scale,
        warmUp,
        runs,
        shapes,
        dataFiles,
        jvmFlags,
        dir.toAbsolutePath(),
        help);
  }

  /** The shapes and files that were asked for, or else the usual shapes. */
  List<Shape> chosen(List<Shape> all, List<Shape> usual) {
    if (shapes.isEmpty() && dataFiles.isEmpty()) {
      return usual;
    }
    List<String> names = all.stream().map(Shape::name).toList();
    return Stream.concat(
            shapes.stream()
                .map(
                    name ->
                        all.get(names.indexOf(choice("--shape", List.of(name).iterator(), names)))),
            dataFiles.stream().map(DataFile::shape))
        .toList();
  }

  private static String value(String option, Iterator<String> rest) {
    if (!rest.hasNext()) {
      throw new IllegalArgumentException(option + " needs a value.");
    }
    return rest.next();
  }

  private static <T> T choice(String option, Iterator<String> rest, List<T> choices) {
    String value = value(option, rest);
    return choices.stream()
        .filter(choice -> choice.toString().equals(value))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    option + " takes one of " + choices + ", not '" + value + "'."));
  }

  private static double positive(String option, Iterator<String> rest) {
    String value = value(option, rest);
    if (!value.matches("\\d*\\.?\\d+") || Double.parseDouble(value) == 0) {
      throw new IllegalArgumentException(option + " takes a number above 0, not '" + value + "'.");
    }
    return Double.parseDouble(value);
  }
}
