package io.flusstiering.e2e.contract;

import static io.flusstiering.e2e.harness.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.lake.WriteContext;
import io.flusstiering.playground.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the engine relies on in any lake. docs/adding-a-lake.md says it in words. */
abstract class LakeContract {
  private static final String USER = "contract";
  private static final List<String> NAMES = List.of("id", "name");
  private static final Bucketing ONE_BUCKET = new Bucketing(List.of(), 1, "");
  private static final Commit.Fence OPEN = history -> {};

  private final Path scratch = TestLake.scratch("contract");
  private final Path dir = scratch.resolve("table");
  private final TableAddress address = new TableAddress.AtPath(dir.toUri().toString());
  private Lake lake;

  abstract LakeTieringFactory factory();

  /** The rows of the table in this directory, found without the lake under test. */
  abstract List<List<Object>> read(Path table, List<String> columns) throws IOException;

  @BeforeEach
  void open() throws IOException {
    lake = factory().open(Map.of(), LakeTieringFactory.Addressing.PATH);
  }

  @AfterEach
  void close() throws IOException {
    lake.close();
  }

  @Test
  void aDraftAppearsWithItsFirstCommit() throws IOException {
    LakeTable draft = draft(false);
    byte[] result = write(draft, row(1L, "a"), row(2L, null));
    assertThat(draft.history()).isEmpty();
    assertThat(lake.load(address)).isEmpty();

    long id = commit(draft, result);

    assertThat(load().columns().getFieldNames()).isEqualTo(NAMES);
    assertThat(load().primaryKey()).isEmpty();
    assertThat(load().options()).containsEntry("note", "kept");
    assertThat(load().history()).map(LakeSnapshot::id).containsExactly(id);
    assertThat(rows()).containsExactlyInAnyOrder(values(1L, "a"), values(2L, null));
  }

  @Test
  void theSecondToCreateATableIsRefused() throws IOException {
    LakeTable late = draft(false);
    byte[] lost = write(late, row(2L, "late"));
    LakeTable early = draft(false);
    commit(early, write(early, row(1L, "early")));

    assertThatThrownBy(() -> commit(late, lost)).isInstanceOf(CommitRefusedException.class);
    assertThat(rows()).containsExactly(values(1L, "early"));
  }

  @Test
  void aTableMadeAgainHasAnotherId() throws IOException {
    String first = create(false).id();
    assertThat(load().id()).isEqualTo(first);
    Directories.delete(dir);

    assertThat(create(false).id()).isNotEqualTo(first);
  }

  @Test
  void aCommitWithoutFilesRecordsItsUserAndProperties() throws IOException {
    LakeTable before = create(false);
    long parent = before.history().iterator().next().id();
    Map<String, String> properties = Map.of("offsets", "0=7,\n\"1\"=\u4e2d");

    long id = before.commit(new Commit("other", properties, List.of(), false, OPEN));

    LakeSnapshot head = load().history().iterator().next();
    assertThat(List.of(head.id(), head.parentId())).containsExactly(id, parent);
    assertThat(head.user()).isEqualTo("other");
    assertThat(head.properties()).containsAllEntriesOf(properties);
    assertThat(load().lastCommitOf("other")).map(LakeSnapshot::id).contains(id);
    assertThat(load().lastCommitOf("nobody")).isEmpty();
    assertThat(before.history()).as("a loaded table does not change").hasSize(1);
  }

  @Test
  void theFenceSeesTheHistoryAsItIsNowAndStopsTheCommit() throws IOException {
    LakeTable stale = create(false);
    byte[] result = write(stale, row(1L, "a"));
    long overtaker = commit(load());
    List<Long> seen = new ArrayList<>();
    Commit.Fence closed =
        history -> {
          seen.add(history.iterator().next().id());
          throw new CommitRefusedException("no");
        };

    assertThatThrownBy(
            () -> stale.commit(new Commit(USER, Map.of(), List.of(result), false, closed)))
        .isInstanceOf(CommitRefusedException.class);

    assertThat(seen).containsExactly(overtaker);
    assertThat(rows()).isEmpty();
    commit(stale, result);
    assertThat(rows()).as("a refused commit keeps its files").containsExactly(values(1L, "a"));
  }

  @Test
  void ofCommitsThatRaceBehindOneFenceExactlyOneLands() throws Exception {
    LakeTable table = create(false);
    long head = table.history().iterator().next().id();
    Commit.Fence unchanged =
        history -> {
          if (history.iterator().next().id() != head) {
            throw new CommitRefusedException("beaten");
          }
        };
    List<Callable<Boolean>> racers = new ArrayList<>();
    for (long id = 0; id < 4; id++) {
      var commit =
          new Commit(USER, Map.of(), List.of(write(table, row(id, "a"))), false, unchanged);
      racers.add(
          () -> {
            try {
              return table.commit(commit) != head;
            } catch (CommitRefusedException beaten) {
              return false;
            }
          });
    }

    ExecutorService threads = Executors.newCachedThreadPool();
    List<Future<Boolean>> outcomes = threads.invokeAll(racers);
    threads.shutdown();

    assertThat(outcomes).map(Future::get).containsOnlyOnce(true);
    assertThat(rows()).hasSize(1);
  }

  @Test
  void filesThatAreDiscardedOrNeverFinishedGo() throws IOException {
    LakeTable table = create(false);
    List<Path> before = Directories.files(dir);

    table.discard(List.of(write(table, row(1L, "a"))));
    try (BufferAllocator allocator = new RootAllocator();
        LakeWriter writer = table.newWriter(context(table, allocator))) {
      writer.write(ChangeType.APPEND_ONLY, row(2L, "a"));
    }

    assertThat(Directories.files(dir)).isEqualTo(before);
  }

  @Test
  void anOverwriteReplacesEveryRow() throws IOException {
    LakeTable table = create(false);
    commit(table, write(table, row(1L, "old")));

    load().commit(new Commit(USER, Map.of(), List.of(write(load(), row(2L, "new"))), true, OPEN));

    assertThat(rows()).containsExactly(values(2L, "new"));
  }

  @Test
  void anAddedColumnIsNullInOlderRows() throws IOException {
    LakeTable table = create(false);
    commit(table, write(table, row(1L, "a")));

    load().addColumns(List.of(new DataField("extra", DataTypes.STRING())));
    commit(load(), write(load(), row(2L, "b", "c")));

    assertThat(read(dir, List.of("id", "extra")))
        .containsExactlyInAnyOrder(values(1L, null), values(2L, "c"));
  }

  @Test
  void theLastChangeOfAKeyWins() throws IOException {
    LakeTable table = create(true);
    commit(table, write(table, row(1L, "a"), row(2L, "a"), row(3L, "a"), row(3L, "b")));
    byte[] result;
    try (BufferAllocator allocator = new RootAllocator();
        LakeWriter writer = load().newWriter(context(table, allocator))) {
      writer.write(ChangeType.UPDATE_AFTER, row(1L, "without a before image"));
      writer.write(ChangeType.DELETE, row(2L, "a"));
      writer.write(ChangeType.UPDATE_BEFORE, row(3L, "b"));
      result = writer.finish();
    }

    commit(load(), result);

    assertThat(load().primaryKey()).containsExactly("id");
    assertThat(rows())
        .containsExactlyInAnyOrder(values(1L, "without a before image"), values(3L, "b"));
  }

  @Test
  void anExportOfFlussGoesOnWhereTheLastOneStopped() throws Exception {
    try (TestTable source = TestTable.keyed(TestLake.PAIMON.cluster(), Map.of())) {
      FlussTiering export =
          FlussTiering.mirror(source.path().toString())
              .bootstrapServers(source.cluster().bootstrapServers())
              .lake(factory().format(), Map.of())
              .path(dir.toUri().toString())
              .bounded();
      for (long from = 0; from < 100; from += 50) {
        source.write(from, from + 60, "from " + from);
        source.delete(from);
        try (RunningJob job = RunningJob.start(export)) {
          job.awaitEnd();
          assertThat(job.reports().get(0).rowCount()).isEqualTo(from == 0 ? 61 : 71);
        }
        TestTable.assertSameRows(rows(), source.expected());
      }
    }
  }

  private LakeTable draft(boolean keyed) throws IOException {
    RowType columns =
        RowType.builder()
            .field("id", DataTypes.BIGINT().copy(!keyed))
            .field("name", DataTypes.STRING())
            .build();
    List<String> key = keyed ? List.of("id") : List.of();
    var definition =
        new TableDefinition(columns, key, List.of(), ONE_BUCKET, Map.of("note", "kept"));
    return lake.openDraft(lake.draft(address, definition));
  }

  private LakeTable create(boolean keyed) throws IOException {
    commit(draft(keyed));
    return load();
  }

  private LakeTable load() throws IOException {
    return lake.load(address).orElseThrow();
  }

  private byte[] write(LakeTable table, InternalRow... rows) throws IOException {
    ChangeType change = table.primaryKey().isEmpty() ? ChangeType.APPEND_ONLY : ChangeType.INSERT;
    try (BufferAllocator allocator = new RootAllocator();
        LakeWriter writer = table.newWriter(context(table, allocator))) {
      for (InternalRow row : rows) {
        writer.write(change, row);
      }
      return writer.finish();
    }
  }

  private WriteContext context(LakeTable table, BufferAllocator allocator) {
    return new WriteContext(
        table.columns(), List.of(), ONE_BUCKET, 0, allocator, () -> 16 << 20, scratch);
  }

  private static long commit(LakeTable table, byte[]... results) throws IOException {
    return table.commit(new Commit(USER, Map.of(), List.of(results), false, OPEN));
  }

  private List<List<Object>> rows() throws IOException {
    return read(dir, NAMES);
  }

  private static List<Object> values(Object... values) {
    return Arrays.asList(values);
  }
}
