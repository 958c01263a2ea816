package io.flusstiering.e2e.merge;

import static io.flusstiering.e2e.harness.Eventually.await;
import static io.flusstiering.e2e.harness.TestTable.row;
import static io.flusstiering.testing.Pairs.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.FlussTiering;
import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.RunningJob;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Directories;
import io.flusstiering.round.Plan;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.GenericRow;
import org.apache.fluss.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Mirrors of real Fluss tables into merged targets. */
@ParameterizedClass
@EnumSource
@SuppressWarnings("try") // A job is a resource only to be closed.
class MergedMirrorTest {
  @Parameter TestLake lake;
  private final Path shared = TestLake.scratch("merged").resolve("table");

  @Test
  void aChangeLogEqualsTheReferenceThroughRestartsAndUpkeep() throws IOException {
    Map<String, String> options =
        parse(
            """
            primary-key=ID ordering-column=`ts` delete.column=op delete.values=d
            partial-update.mode=fill-unavailable partial-update.unavailable-value=M
            round.max-rows=25 lake.tiering.auto-expire-snapshot=true
            target.option.snapshot.num-retained.min=1 target.option.snapshot.num-retained.max=1
            target.option.history.expire.max-snapshot-age-ms=1""");
    Random random = new Random(1);
    Reference reference = new Reference("FILL_UNAVAILABLE", true);
    try (TestTable log = create(describe(events()).distributedBy(3, "id"));
        Rounds rounds = Rounds.mirror(log, lake, options)) {
      for (int step = 1; step <= 8; step++) {
        List<GenericRow> rows = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
          String op = random.nextInt(6) == 0 ? "d" : "u";
          String name = random.nextInt(3) == 0 ? "M" : "n" + random.nextInt(100);
          Object[] values = {(long) random.nextInt(30), step + random.nextInt(6), name, op};
          rows.add(row(values));
          reference.apply(
              new Change(op.equals("d") ? ChangeType.DELETE : ChangeType.INSERT, List.of(values)));
        }
        log.write(rows);
        if (step == 3) {
          rounds.write(rounds.plan(), progress -> {});
          rounds.restart(Map.of());
        }
        assertThat(rounds.catchUp()).allMatch(receipt -> receipt.writePath().batches());
      }
      await(
          "compaction and expiry",
          () -> lake.dataFiles(rounds.directory()).size() < 16 && snapshots(rounds) < 8);
      awaitRows(rounds.directory(), log.columns(), reference.rows(4));
      assertThat(MergeTarget.ownFiles(rounds.directory(), "staged")).isEmpty();
    }
  }

  @Test
  void twoMirrorsThatFillDifferentColumnsAtOnceGiveWholeRows() {
    try (TestTable left = keyed("a");
        TestTable right = keyed("b");
        RunningJob one = RunningJob.start(mirrorIntoShared(left));
        RunningJob other = RunningJob.start(mirrorIntoShared(right))) {
      for (int round = 0; round < 5; round++) {
        String name = "round " + round;
        long end = 50 + 10 * round;
        left.write(0, end, "a of " + name);
        right.write(0, end, "b of " + name);
        awaitRows(
            shared,
            List.of("id", "a", "b"),
            LongStream.range(0, end)
                .mapToObj(id -> List.<Object>of(id, "a of " + name, "b of " + name))
                .toList());
      }
      assertThat(one.restarts() + other.restarts()).isZero();
    }
  }

  @Test
  void aRoundOfWholeRowsDoesNotWipeAColumnThatAnotherMirrorAddsMeanwhile() {
    Map<String, String> path = Map.of("path", shared.toString());
    try (TestTable narrow = keyed("a");
        TestTable wide = keyed("a", "b");
        Rounds one = Rounds.mirror(narrow, lake, path);
        Rounds other = Rounds.mirror(wide, lake, path)) {
      narrow.write(0, 1, "first");
      one.catchUp();
      narrow.write(1, 2, "narrow");
      Plan plan = one.plan();
      List<Written> written = one.write(plan, progress -> {});
      wide.write(row(1L, "wide", "b"));
      other.catchUp();

      assertThatThrownBy(() -> one.commit(plan, written)).hasMessageContaining("must be merged");
      one.catchUp();

      assertThat(lake.read(shared, List.of("id", "a", "b")))
          .containsExactlyInAnyOrder(Arrays.asList(0L, "first", null), List.of(1L, "narrow", "b"));
      assertThat(lake.unreferencedFiles(shared)).isEmpty();
    }
  }

  @Test
  void theRulesStayWithTheTableAndBindALaterJob() {
    Map<String, String> bare = Map.of("path", shared.toString(), "primary-key", "id");
    try (TestTable first = create(describe(events()));
        TestTable second = create(describe(events()));
        Rounds one = Rounds.mirror(first, lake, bare);
        Rounds other = Rounds.mirror(second, lake, bare)) {
      one.restart(parse("ordering-column=ts partial-update.mode=IGNORE_DEFAULTS"));
      first.write(row(1L, 5, "newer", null));
      one.catchUp();
      second.write(row(1L, 4, "late", "filled"));
      other.catchUp();
      assertThat(lake.read(shared, first.columns()))
          .containsExactly(List.of(1L, 5, "newer", "filled"));

      other.restart(Map.of("ordering-column", "name"));
      assertThatThrownBy(other::plan)
          .hasMessageContaining(
              "'ordering-column' is 'name', but the lake table's writers merge with 'ts'");
    }
  }

  @Test
  void watermarksAndMarksFollowTheMergedRows() {
    Schema schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("dt", DataTypes.STRING())
            .column("ts", DataTypes.BIGINT())
            .build();
    Map<String, String> options =
        parse(
            """
            primary-key=dt,id partition-by=dt ordering-column=ts watermark.column=ts
            partition.mark-done-action.mode=watermark partition.time-interval=1d
            partition.idle-time-to-done=1h""");
    long noon = Instant.parse("2024-03-01T12:00:00Z").toEpochMilli();
    long nextNoon = Instant.parse("2024-03-02T12:00:00Z").toEpochMilli();
    try (TestTable log = create(describe(schema).distributedBy(1));
        Rounds rounds = Rounds.mirror(log, lake, options)) {
      log.write(row(1L, "2024-03-01", noon), row(1L, "2024-03-01", noon - 1));
      Receipt first = rounds.catchUp().get(0);
      assertThat(first.watermark()).isBetween(noon - 1, noon);
      assertThat(first.bytes()).isPositive();
      log.write(row(1L, "2024-03-02", nextNoon));
      rounds.catchUp();

      Path data = lake == TestLake.PAIMON ? rounds.directory() : rounds.directory().resolve("data");
      await("the mark", () -> Files.exists(data.resolve("dt=2024-03-01/_SUCCESS")));
      assertThat(data.resolve("dt=2024-03-02/_SUCCESS")).doesNotExist();
      assertThat(rounds.read())
          .containsExactlyInAnyOrder(
              List.of(1L, "2024-03-01", noon), List.of(1L, "2024-03-02", nextNoon));
    }
  }

  @Test
  void optionsThatCannotWorkAreRefusedBeforeATableIsMade() {
    Map<String, String> reasons =
        Map.of(
            "ordering-column=ts", "Merge options need a keyed target",
            "primary-key=id", "among which Fluss has no order. Set 'ordering-column'",
            "primary-key=di", "Option 'primary-key' has 'di', but the table's columns are",
            "primary-key=id ordering-column=id", "which is a part of the primary key",
            "primary-key=id delete.column=op", "not boolean. Give 'delete.values' too",
            "primary-key=id delete.column=ts delete.values=d", "but 'delete.column' is INT",
            "primary-key=id delete.retention=1d", "no effect without 'ordering-column'",
            "primary-key=id partial-update.unavailable-value=M", "no effect without",
            "primary-key=id partial-update.mode=FILL_UNAVAILABLE", "Set it to the marker",
            "primary-key=id target.option.fluss-tiering.merge.version=2", "Upgrade fluss-tiering");
    try (TestTable log = create(describe(events()))) {
      log.write(row(1L, 1, "a", "u"));
      reasons.forEach(
          (options, reason) -> {
            try (Rounds rounds = Rounds.mirror(log, lake, parse(options))) {
              assertThatThrownBy(rounds::plan, options)
                  .isInstanceOfSatisfying(
                      TieringException.class, e -> assertThat(e.isPermanent()).isTrue())
                  .hasMessageContaining(reason);
              assertThat(rounds.directory()).doesNotExist();
            }
          });
    }
  }

  @Test
  void aSourceWithoutAnOrderIsRefusedBeforeItsColumnsAreAdded() {
    Map<String, String> options = Map.of("primary-key", "id", "path", shared.toString());
    try (TestTable first = keyed("name");
        Rounds rounds = Rounds.mirror(first, lake, options)) {
      first.write(0, 1, "a");
      rounds.catchUp();
    }
    List<Path> before = Directories.files(shared);
    try (TestTable unordered = create(describe(events()));
        Rounds rounds = Rounds.mirror(unordered, lake, options)) {
      unordered.write(row(1L, 1, "b", "u"));

      assertThatThrownBy(rounds::plan).hasMessageContaining("among which Fluss has no order");
      assertThat(Directories.files(shared)).isEqualTo(before);
    }
  }

  @Test
  void theServiceRefusesMergeOptionsOfTheJobAndOfATable() {
    Schema schema = TestTable.idAndName().primaryKey("id").build();
    for (String property :
        List.of("ordering-column", lake.format() + ".fluss-tiering.ordering-column")) {
      try (TestTable table =
              create(TestTable.describe(lake.cluster(), schema, Map.of(property, "name")));
          Rounds rounds = Rounds.service(table)) {
        table.write(0, 1, "a");
        assertThatThrownBy(rounds::plan)
            .hasMessageContainingAll(
                table.path().toString(), "ordering-column", "must equal Fluss");
        assertThatThrownBy(
                () -> Rounds.service(table, Map.of("partial-update.mode", "KEEP_VALUES")))
            .hasMessageContainingAll("'partial-update.mode'", "must equal Fluss");
      }
    }
  }

  private FlussTiering mirrorIntoShared(TestTable source) {
    return FlussTiering.mirror(source.path().toString())
        .bootstrapServers(lake.cluster().bootstrapServers())
        .lake(lake.format(), Map.of())
        .path(shared.toString())
        .option("freshness", "10 ms");
  }

  private void awaitRows(Path table, List<String> columns, List<List<Object>> expected) {
    await(
        "the merged rows",
        () -> {
          List<List<Object>> rows = lake.read(table, columns);
          return rows.size() == expected.size() && new HashSet<>(rows).containsAll(expected);
        });
  }

  private int snapshots(Rounds rounds) {
    return lake.snapshots(rounds.directory()).size();
  }

  private static Schema events() {
    return Schema.newBuilder()
        .column("id", DataTypes.BIGINT())
        .column("ts", DataTypes.INT())
        .column("name", DataTypes.STRING())
        .column("op", DataTypes.STRING())
        .build();
  }

  private TestTable keyed(String... columns) {
    Schema.Builder schema = Schema.newBuilder().column("id", DataTypes.BIGINT());
    List.of(columns).forEach(column -> schema.column(column, DataTypes.STRING()));
    return create(describe(schema.primaryKey("id").build()));
  }

  private TableDescriptor.Builder describe(Schema schema) {
    return TestTable.describe(lake.cluster(), schema, Map.of("table.datalake.enabled", "false"));
  }

  private TestTable create(TableDescriptor.Builder table) {
    return TestTable.create(lake.cluster(), table.build());
  }
}
