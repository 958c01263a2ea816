package io.flusstiering.e2e.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.e2e.harness.Rounds;
import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.engine.targets.Targets;
import io.flusstiering.fluss.FlussClient;
import io.flusstiering.fluss.LakeRegistry;
import io.flusstiering.playground.Directories;
import io.flusstiering.playground.Warehouse;
import io.flusstiering.round.Bucket;
import io.flusstiering.round.Receipt;
import io.flusstiering.round.TableStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Tables that release fe75878 wrote go on with no pause and no lost row. */
class FormatOneTest {
  private static final Pattern SOURCE_ID =
      Pattern.compile("fluss-tiering\\.source\" ?: ?\"([-0-9]+)");
  private static final String MIRROR_USER = "fluss-tiering-mirror-";

  static Stream<Arguments> listTables() {
    return Stream.of(TestLake.values())
        .flatMap(
            lake -> Stream.of(FormatOneTable.values()).map(table -> Arguments.of(lake, table)));
  }

  @ParameterizedTest
  @MethodSource("listTables")
  void tableGoesOn(TestLake lake, FormatOneTable fixture) throws Exception {
    Path link =
        new Warehouse(lake.format(), FormatOneTable.WAREHOUSE).directoryOf(fixture.getPath());
    try (TestTable table = fixture.createSource(lake.cluster());
        Rounds rounds = Rounds.of(table, fixture.getOptions())) {
      fixture.writeFirstRows(table, () -> {});
      unpack(lake, link, rounds.directory());
      Files.createDirectories(link.getParent());
      Files.deleteIfExists(link);
      Files.createSymbolicLink(link, rounds.directory());
      bindToSource(table, rounds, fixture == FormatOneTable.SERVICE);
      assertThat(rounds.getStatus().state()).isEqualTo(TableStatus.State.OK);
      assertThat(rounds.getStatus().lag().rows()).isZero();

      table.write(
          TestTable.row(1L, "2020-01-02", 2, false), TestTable.row(3L, "2020-01-02", 2, false));
      rounds.restart(
          fixture == FormatOneTable.MARKS
              ? Map.of("partition.idle-time-to-done", "1ms")
              : Map.of());
      List<Receipt> receipts = rounds.catchUp();

      if (fixture == FormatOneTable.MERGED) {
        assertThat(rounds.read(List.of("id", "version")))
            .containsExactlyInAnyOrder(List.of(2L, 5), List.of(3L, 2));
      } else {
        rounds.catchUpAndCompare();
      }
      if (fixture == FormatOneTable.MARKS) {
        assertThat(receipts).flatMap(Receipt::marked).contains("day=2020-01-01");
      }
    } finally {
      Files.deleteIfExists(link);
    }
  }

  private static void unpack(TestLake lake, Path original, Path directory) throws IOException {
    Directories.delete(directory);
    String prefix = FormatOneTable.WAREHOUSE.relativize(original) + "/";
    try (ZipInputStream zip =
        new ZipInputStream(
            FormatOneTest.class.getResourceAsStream("/format-1/" + lake.format() + ".zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        if (!entry.isDirectory() && entry.getName().startsWith(prefix)) {
          Path file = directory.resolve(entry.getName().substring(prefix.length()));
          Files.createDirectories(file.getParent());
          Files.copy(zip, file);
        }
      }
    }
  }

  /**
   * Replaces the id of the fixture's source by that of {@code table}, and gives Fluss the service's
   * record.
   */
  private static void bindToSource(TestTable table, Rounds rounds, boolean isService)
      throws Exception {
    String sourceId = Targets.source(table.info());
    try (FlussClient fluss =
        new FlussClient(
            Map.of("bootstrap.servers", table.cluster().bootstrapServers()),
            TestLake.scratch("temp"))) {
      LakeRegistry registry = new LakeRegistry(fluss);
      String offsetsFile =
          isService
              ? registry.prepare(rounds.source(), Map.of(new Bucket(null, 0), table.endOffsets()))
              : "";
      for (Path file : Directories.files(rounds.directory())) {
        Matcher oldId =
            SOURCE_ID.matcher(
                file.toString().matches(".*(snapshot-\\d+|\\.json)")
                    ? Files.readString(file).replace("\\\"", "\"")
                    : "");
        if (oldId.find()) {
          Files.writeString(
              file,
              Files.readString(file)
                  .replace(oldId.group(1), sourceId)
                  .replaceAll("/[^\"]*\\.offsets", offsetsFile));
          Path moved =
              Path.of(file.toString().replace(digestUser(oldId.group(1)), digestUser(sourceId)));
          Files.createDirectories(moved.getParent());
          Files.move(file, moved);
        }
      }
      if (isService) {
        long snapshotId = rounds.external().getLatestSnapshotId();
        registry.register(
            rounds.source(),
            new LakeRegistry.Report(snapshotId, offsetsFile, true, null),
            Map.of(),
            Map.of());
      }
    }
  }

  private static String digestUser(String sourceId) {
    return UUID.nameUUIDFromBytes((MIRROR_USER + sourceId).getBytes(UTF_8)).toString();
  }
}
