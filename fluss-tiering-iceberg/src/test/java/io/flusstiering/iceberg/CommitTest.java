package io.flusstiering.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.iceberg.table.Attempt;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.TableAddress;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.apache.fluss.types.RowType;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitTest {
  private static final RowType TYPE = RowType.builder().field("id", DataTypes.INT()).build();
  private static final int RACED_COMMITS = 25;

  @TempDir private Path directory;

  private RestServer server;

  @AfterEach
  void stopServer() throws Exception {
    if (server != null) {
      server.close();
    }
  }

  private Tiering open(String catalog) throws IOException {
    if (catalog.equals("rest")) {
      server = new RestServer(directory);
      return new Tiering(
          directory, Map.of("type", "rest", "uri", server.uri()), Addressing.CATALOG);
    }
    return catalog.equals("hadoop")
        ? new Tiering(directory)
        : new Tiering(
            directory,
            Map.of(
                "type",
                "jdbc",
                "uri",
                "jdbc:sqlite:" + directory.resolve("catalog.db"),
                "warehouse",
                "file://" + directory),
            Addressing.CATALOG);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hadoop", "jdbc", "rest"})
  void aDraftAppearsWithItsFirstSnapshot(String catalog) throws IOException {
    try (Tiering tiering = open(catalog)) {
      LakeTable first = tiering.draft(Tiering.ADDRESS, TYPE, List.of(), List.of(), Map.of());
      LakeTable second = tiering.draft(Tiering.ADDRESS, TYPE, List.of(), List.of(), Map.of());
      byte[] rows = tiering.insert(first, TYPE, List.of(GenericRow.of(1)));
      assertThat(tiering.lake.load(Tiering.ADDRESS)).isEmpty();

      long id = Tiering.commit(first, rows);

      assertThat(tiering.load().id()).isEqualTo(first.id());
      assertThat(tiering.load().history()).extracting(LakeSnapshot::id).containsExactly(id);
      assertThatThrownBy(() -> Tiering.commit(second))
          .isInstanceOf(CommitRefusedException.class)
          .hasMessageContaining("another writer");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hadoop", "jdbc", "rest"})
  void theFenceSeesTheCommitThatOvertookIt(String catalog) throws IOException {
    try (Tiering tiering = open(catalog)) {
      LakeTable table = tiering.create(TYPE, List.of(), List.of(), Map.of());
      byte[] rows = tiering.insert(table, TYPE, List.of(GenericRow.of(1)));
      Commit.Fence fence =
          history -> {
            if (history.iterator().next().parentId() != null) {
              throw new CommitRefusedException("moved on");
            }
            assertThatCode(() -> Tiering.commit(table)).doesNotThrowAnyException();
          };

      assertThatThrownBy(
              () -> table.commit(new Commit("slow", Map.of(), List.of(rows), false, fence)))
          .isInstanceOf(CommitRefusedException.class)
          .hasMessage("moved on");
      assertThat(tiering.load().history())
          .extracting(LakeSnapshot::user)
          .containsExactly(Tiering.USER, Tiering.USER);
      assertThat(tiering.dataFiles()).hasSize(1);
    }
  }

  @Test
  void theLastCommitOutlivesExpiry() throws IOException {
    try (Tiering tiering = open("hadoop")) {
      LakeTable table = tiering.create(TYPE, List.of(), List.of(), Map.of());
      long first = tiering.outside().currentSnapshot().snapshotId();
      byte[] rows = tiering.insert(table, TYPE, List.of(GenericRow.of(1)));
      long id =
          table.commit(new Commit("mirror", Map.of("offsets", "7"), List.of(rows), false, h -> {}));
      long timeMillis = tiering.outside().snapshot(id).timestampMillis();
      Outside.compact(tiering.outside());
      tiering.outside().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

      assertThat(tiering.load().history())
          .extracting(LakeSnapshot::changesRows)
          .containsExactly(false);
      assertThat(tiering.load().lastCommitOf("mirror"))
          .contains(
              new LakeSnapshot(id, first, "mirror", true, Map.of("offsets", "7"), timeMillis));
      assertThat(tiering.load().lastCommitOf("nobody")).isEmpty();
      Tiering.commit(table);
      assertThat(tiering.load().history().iterator().next().properties())
          .doesNotContainKey("offsets");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2", "3"})
  void overwriteReplacesEverything(String version) throws IOException {
    try (Tiering tiering = open("hadoop")) {
      LakeTable table =
          tiering.create(TYPE, List.of(), List.of("id"), Map.of("format-version", version));
      Tiering.commit(
          table, tiering.insert(table, TYPE, List.of(GenericRow.of(1), GenericRow.of(2))));
      byte[] rows = tiering.insert(table, TYPE, List.of(GenericRow.of(3)));
      table.commit(new Commit(Tiering.USER, Map.of(), List.of(rows), true, h -> {}));
      assertThat(Outside.rows(tiering.outside())).containsExactly(List.of(3));

      table.commit(new Commit(Tiering.USER, Map.of(), List.of(), true, h -> {}));
      assertThat(Outside.rows(tiering.outside())).isEmpty();
    }
  }

  @Test
  void aRecreatedTableRefusesTheOldOnesRound() throws IOException {
    try (Tiering tiering = open("hadoop")) {
      LakeTable old = tiering.create(TYPE, List.of(), List.of(), Map.of());
      byte[] rows = tiering.insert(old, TYPE, List.of(GenericRow.of(1)));
      Files.move(directory.resolve("db/t"), directory.resolve("db/dropped"));
      LakeTable recreated = tiering.create(TYPE, List.of(), List.of(), Map.of());

      assertThatThrownBy(() -> Tiering.commit(old, rows))
          .isInstanceOf(CommitRefusedException.class);
      assertThatThrownBy(() -> Tiering.commit(recreated, rows))
          .isInstanceOf(CommitRefusedException.class);
    }
  }

  @Test
  void aCommitThatLandedIsNotRefusedForAConflictWithItself() throws IOException {
    try (Tiering tiering = open("hadoop")) {
      tiering.create(TYPE, List.of(), List.of(), Map.of());
      TableOperations real = ((HasTableOperations) tiering.outside()).operations();
      TableOperations losingReplies =
          (TableOperations)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {TableOperations.class},
                  (proxy, method, arguments) -> {
                    Object result = method.invoke(real, arguments);
                    if (method.getName().equals("commit")) {
                      throw new CommitFailedException("The repeated request met the first");
                    }
                    return result;
                  });
      Commit commit = new Commit("lost", Map.of(), List.of(), false, history -> {});

      new BaseTable(new Attempt(losingReplies, real.current(), false, commit), "t")
          .newAppend()
          .commit();

      assertThat(tiering.load().history()).hasSize(2);
      assertThat(Outside.rows(tiering.outside())).isEmpty();
    }
  }

  @Test
  void manifestsAreMergedAsTheTableSays() throws IOException {
    try (Tiering tiering = open("hadoop")) {
      LakeTable table =
          tiering.create(
              TYPE, List.of(), List.of(), Map.of("commit.manifest.min-count-to-merge", "4"));
      for (int id = 0; id < 12; id++) {
        Tiering.commit(table, tiering.insert(table, TYPE, List.of(GenericRow.of(id))));
      }

      Table outside = tiering.outside();
      assertThat(outside.currentSnapshot().allManifests(outside.io())).hasSizeLessThan(4);
      assertThat(Outside.rows(outside)).hasSize(12);
    }
  }

  @Test
  void twoProcessesOnAPathLoseNoCommit() throws Exception {
    try (Tiering tiering = open("hadoop")) {
      tiering.create(
          TYPE,
          List.of(),
          List.of(),
          Map.of(
              "commit.retry.num-retries",
              "1000",
              "commit.retry.min-wait-ms",
              "1",
              "commit.retry.max-wait-ms",
              "2"));
      String path = directory.resolve("db/t").toString();
      Process rival =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  CommitTest.class.getName(),
                  path)
              .redirectErrorStream(true)
              .redirectOutput(directory.resolve("rival.log").toFile())
              .start();
      try {
        main(new String[] {path});
        assertThat(rival.waitFor()).isZero();
      } finally {
        rival.destroyForcibly();
      }

      assertThat(tiering.load().history()).hasSize(1 + 2 * RACED_COMMITS);
    }
  }

  /** One of two racers. Neither starts before the other is ready. */
  public static void main(String[] arguments) throws Exception {
    try (Lake lake = new IcebergTieringFactory().open(Map.of(), Addressing.PATH)) {
      LakeTable table = lake.load(new TableAddress.AtPath(arguments[0])).orElseThrow();
      Tiering.commit(table);
      File ready = new File(arguments[0], "ready");
      Files.createDirectories(ready.toPath().resolve("" + ProcessHandle.current().pid()));
      for (int waits = 0; ready.list().length < 2 && waits < 6000; waits++) {
        Thread.sleep(10);
      }
      for (int i = 1; i < RACED_COMMITS; i++) {
        Tiering.commit(table);
      }
    }
  }
}
