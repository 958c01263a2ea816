package io.flusstiering.e2e.merge;

import io.flusstiering.e2e.harness.IcebergDirectory;
import io.flusstiering.e2e.harness.PaimonDirectory;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.testing.Pairs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.expressions.Literal;
import org.apache.paimon.schema.SchemaChange;

/** A merged table in a directory, with the key {@code id}. Closing ends its jobs. */
final class MergeTarget implements AutoCloseable {
  static final String MARKER = "M";
  static final String SHORT_RETENTION =
      " snapshot.num-retained.min=1 snapshot.num-retained.max=1 history.expire.max-snapshot-age-ms=1 ";

  private final TestLake lake;
  private final Path scratch = TestLake.scratch("merge");
  private final Path directory = scratch.resolve("table");
  private final List<MergingJob> jobs = new ArrayList<>();

  /** The properties are {@code name=value}, separated by spaces. */
  MergeTarget(TestLake lake, RowType columns, String properties) throws IOException {
    this(lake, columns, List.of(), properties);
  }

  MergeTarget(TestLake lake, RowType columns, List<String> partitionBy, String properties)
      throws IOException {
    this.lake = lake;
    Map<String, String> options = Pairs.parse(properties);
    options.put("fluss-tiering.merge.version", "1");
    var definition =
        new TableDefinition(
            columns, List.of("id"), partitionBy, new Bucketing(List.of(), 1, ""), options);
    var catalog = job("creator").lake();
    LakeTable draft = catalog.openDraft(catalog.draft(address(), definition));
    draft.commit(new Commit("creator", Map.of(), List.of(), false, history -> {}));
  }

  /** The properties for a mode, or for {@code unset}, and for the ordering column {@code ts}. */
  static String rules(String mode, boolean ordered) {
    return (ordered ? " fluss-tiering.ordering-column=ts" : "")
        + (mode.equals("unset") ? "" : " fluss-tiering.partial-update.mode=" + mode)
        + (mode.equals("FILL_UNAVAILABLE")
            ? " fluss-tiering.partial-update.unavailable-value=" + MARKER
            : "");
  }

  /** A job that knows nothing of the table yet. */
  MergingJob job(String user) throws IOException {
    jobs.add(new MergingJob(lake, address(), user, scratch.resolve("temp")));
    return jobs.get(jobs.size() - 1);
  }

  /** An Iceberg table must be of format 3. */
  void setDefault(String column, int value) throws Exception {
    if (lake == TestLake.PAIMON) {
      PaimonDirectory.open(directory)
          .schemaManager()
          .commitChanges(SchemaChange.updateColumnDefaultValue(new String[] {column}, "" + value));
    } else {
      IcebergDirectory.open(directory)
          .updateSchema()
          .updateColumnDefault(column, Literal.of(value))
          .commit();
    }
  }

  Path directory() {
    return directory;
  }

  /** By the lake's own reader. */
  List<List<Object>> read(List<String> columns) {
    return lake.read(directory, columns);
  }

  List<Path> ownFiles(String kind) throws IOException {
    return ownFiles(directory, kind);
  }

  /** The files that merging keeps beside a table, such as the {@code staged} ones. */
  static List<Path> ownFiles(Path table, String kind) throws IOException {
    Path folder = table.resolve("_fluss-tiering/merge-" + kind);
    try (Stream<Path> files = Files.exists(folder) ? Files.list(folder) : Stream.empty()) {
      return files.filter(file -> !file.toString().endsWith(".crc")).toList();
    }
  }

  @Override
  public void close() throws IOException {
    for (MergingJob job : jobs) {
      job.close();
    }
  }

  private TableAddress address() {
    return new TableAddress.AtPath(directory.toUri().toString());
  }
}
