package io.flusstiering.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.production.Site;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.paimon.store.Catalogs;
import io.flusstiering.paimon.store.S3FileIo;
import io.flusstiering.playground.HttpRelay;
import io.flusstiering.playground.S3Server;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Paimon's files and commits in a real S3. */
@Tag("production")
class S3Test extends PaimonFixture {
  private static final int RIVALS = 4;

  private final String root = "files-" + UUID.randomUUID();
  private final Map<String, String> options = Site.inS3("paimon", root);
  private final FileIO io = new S3FileIo();

  @BeforeEach
  void moveToS3() throws IOException {
    io.configure(Catalogs.context(options));
    lake.close();
    lake = FACTORY.open(options, Addressing.CATALOG);
  }

  @Test
  void ofJobsThatPassTheFenceAtOnceOnlyOneCommits() throws Exception {
    createLog("commit.min-retry-wait=1ms");
    List<List<Object>> winners = new ArrayList<>();
    for (int round = 0; round < 10; round++) {
      long head = load().history().iterator().next().id();
      CyclicBarrier together = new CyclicBarrier(RIVALS);
      Commit.Fence fence =
          history -> {
            if (history.iterator().next().id() != head) {
              throw new CommitRefusedException("overtaken");
            }
            try {
              together.await(2, TimeUnit.MINUTES);
            } catch (Exception e) {
              throw new IllegalStateException(e);
            }
          };
      List<Callable<Long>> commits = new ArrayList<>();
      for (int rival = 0; rival < RIVALS; rival++) {
        LakeTable table = load();
        byte[] files = write(table, 0, inserts(List.of(row(round, "rival " + rival))));
        commits.add(
            () -> commitOrRefusal(table, new Commit(USER, Map.of(), List.of(files), false, fence)));
      }

      List<Long> ids = sideBySide(commits);

      assertThat(ids).containsOnlyOnce(head + 1).containsOnly(head + 1, -1L);
      winners.add(List.of(round, "rival " + ids.indexOf(head + 1)));
    }
    assertThat(rowsInS3("db.db/t")).containsExactlyInAnyOrderElementsOf(winners);
  }

  @Test
  void aPathIsWrittenUnlessItIsACatalogsTable() throws IOException {
    createLog("");
    try (Lake paths = FACTORY.open(options, Addressing.PATH)) {
      TableAddress path = new TableAddress.AtPath(Site.uri(root + "/a b+c%20"));
      LakeTable table =
          paths.openDraft(paths.draft(path, definition(List.of("id"), List.of(), "")));
      byte[] files = write(table, 0, inserts(List.of(row(1, "a"))));
      table.commit(new Commit(USER, Map.of(), List.of(files), false, OPEN));

      assertThat(rowsInS3("a b+c%20")).containsExactly(List.of(1, "a"));
      assertThatThrownBy(() -> paths.load(new TableAddress.AtPath(Site.uri(root + "/db.db/t"))))
          .isInstanceOf(LakeException.class)
          .hasMessageContaining("belongs to a catalog");
    }
  }

  @Test
  void aLargeFileGoesUpInPartsAndIsReadAnywhere() throws IOException {
    Random random = new Random(1);
    byte[] bytes = new byte[(41 << 20) + 7];
    random.nextBytes(bytes);
    try (PositionOutputStream out = io.newOutputStream(path("large"), false)) {
      out.write(bytes[0]);
      out.write(bytes, 1, bytes.length - 1);
      assertThat(io.exists(path("large"))).isFalse();
    }

    assertThat(io.getFileSize(path("large"))).isEqualTo(bytes.length);
    try (SeekableInputStream in = io.newInputStream(path("large"))) {
      assertThat(Arrays.mismatch(in.readAllBytes(), bytes)).isEqualTo(-1);
      for (int i = 0; i < 20; i++) {
        int at = i % 2 == 0 ? random.nextInt(40 << 20) : (int) in.getPos() + random.nextInt(9_000);
        in.seek(at);
        assertThat(in.readNBytes(100)).isEqualTo(Arrays.copyOfRange(bytes, at, at + 100));
      }
    }
  }

  @Test
  void filesAndDirectoriesAreToldApartAmongSiblingsOfLikeName() throws IOException {
    for (String name : List.of("a-1", "a/x", "a/y/z", "b", "b-1", "c-1")) {
      io.writeFile(path(name), name, false);
    }
    io.mkdirs(path("empty"));

    assertThat(List.of("a", "a/y", "b", "empty"))
        .map(name -> io.isDir(path(name)))
        .containsExactly(true, true, false, true);
    assertThat(io.exists(path("c"))).isFalse();
    assertThat(io.listStatus(path("empty"))).isEmpty();
    assertThat(io.listStatus(path("a")))
        .extracting(FileStatus::getPath)
        .containsExactlyInAnyOrder(path("a/x"), path("a/y"));
    assertThatThrownBy(() -> io.readFileUtf8(path("c"))).isInstanceOf(FileNotFoundException.class);
    assertThatThrownBy(() -> io.writeFile(path("b"), "", false))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThatThrownBy(() -> io.delete(path("a"), false)).hasMessageContaining("not empty");

    assertThat(io.rename(path("b"), path("b-1"))).isFalse();
    assertThat(io.rename(path("b"), path("d"))).isTrue();
    assertThat(io.delete(path("a"), true)).isTrue();
    assertThat(io.readFileUtf8(path("d"))).isEqualTo("b");
    assertThat(Site.keys(root + "/"))
        .map(key -> key.substring(root.length() + 1))
        .containsExactlyInAnyOrder("a-1", "b-1", "c-1", "d");
  }

  @Test
  void whatAnotherProcessChangesIsSeenAtOnceThoughReadsAreSentAhead() throws IOException {
    createLog("");
    // At another address, it shares neither guesses nor manifests with us.
    try (HttpRelay relay = new HttpRelay(Site.s3().port())) {
      Map<String, String> elsewhere = new HashMap<>(options);
      elsewhere.putAll(S3Server.options("paimon", relay.port()));
      try (Lake other = FACTORY.open(elsewhere, Addressing.CATALOG)) {
        for (int round = 1; round <= 4; round++) {
          LakeTable table = (round % 2 == 0 ? lake : other).load(ADDRESS).orElseThrow();
          byte[] files = write(table, 0, inserts(List.of(row(round, "a"))));
          long id = table.commit(new Commit(USER, Map.of(), List.of(files), false, OPEN));

          assertThat(List.of(lake, other))
              .map(each -> each.load(ADDRESS).orElseThrow().history().iterator().next().id())
              .containsOnly(id);
        }
        other.load(ADDRESS).orElseThrow().addColumns(List.of(new DataField("n", DataTypes.INT())));
        assertThat(load().columns().getFieldNames()).contains("n");
        assertThat(rowsInS3("db.db/t")).hasSize(4);

        io.delete(path("db.db/t"), true);
        assertThat(other.load(ADDRESS)).isEmpty();
        createLog("");
        assertThat(other.load(ADDRESS).orElseThrow().columns()).isEqualTo(PAIR);
      }
    }
  }

  @Test
  void aWrongKeyIsAnErrorAndNoMissingTable() throws IOException {
    options.put("s3.secret-key", "wrong");
    try (Lake locked = FACTORY.open(options, Addressing.CATALOG)) {
      assertThatThrownBy(() -> locked.load(ADDRESS)).hasStackTraceContaining("403");
    }
  }

  private static long commitOrRefusal(LakeTable table, Commit commit) throws IOException {
    try {
      return table.commit(commit);
    } catch (CommitRefusedException e) {
      return -1;
    }
  }

  private static <T> List<T> sideBySide(List<Callable<T>> calls) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(calls.size());
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : threads.invokeAll(calls)) {
        results.add(result.get());
      }
      return results;
    } finally {
      threads.shutdown();
    }
  }

  private List<List<Object>> rowsInS3(String table) {
    return TestLake.PAIMON.read(Site.download(root + "/" + table), List.of("id", "v"));
  }

  private Path path(String name) {
    return new Path(Site.uri(root + "/" + name));
  }
}
