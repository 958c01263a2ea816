package io.flusstiering.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypes;
import org.apache.paimon.schema.SchemaChange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogTest extends PaimonFixture {
  private final TableDefinition log = definition(List.of(), List.of(), "");

  @Test
  void isFoundAsAService() {
    assertThat(ServiceLoader.load(LakeTieringFactory.class))
        .map(LakeTieringFactory::format)
        .contains("paimon");
  }

  @Test
  void namesTheOptionThatIsWrong() throws IOException {
    String missing = temp.resolve("missing").toString();
    assertRefused(Map.of(), "datalake.paimon.warehouse is not set");
    assertRefused(Map.of("warehouse", missing), "datalake.paimon.warehouse is " + missing);
    assertRefused(Map.of("warehouse", "nosuchfs:///x"), "datalake.paimon.warehouse is nosuchfs:");
    assertRefused(Map.of("metastore", "nosuch"), "datalake.paimon.metastore is 'nosuch'");
    assertThat(temp).isEmptyDirectory();
    try (Lake fresh = FACTORY.open(Map.of("warehouse", missing), Addressing.CATALOG)) {
      assertThat(fresh.load(ADDRESS)).isEmpty();
      commitOneRow(fresh.openDraft(fresh.draft(ADDRESS, log)), OPEN);
      assertThat(fresh.load(ADDRESS)).isPresent();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "file.format=orc"})
  void showsADraftOnlyWithItsFirstCommit(String options) throws IOException {
    LakeTable draft =
        lake.openDraft(lake.draft(ADDRESS, definition(List.of("id"), List.of(), options)));
    byte[] result = write(draft, 0, inserts(List.of(row(1, "a"))));
    assertThat(lake.load(ADDRESS)).isEmpty();
    assertThat(draft.history()).isEmpty();
    assertThat(draft.commit(new Commit(USER, Map.of(), List.of(result), false, OPEN))).isEqualTo(1);
    assertThat(read()).containsExactly(List.of(1, "a"));
    assertThat(load().primaryKey()).containsExactly("id");
  }

  @Test
  void refusesADraftIfAnotherWriterWasFirst() throws IOException {
    LakeTable draft = lake.openDraft(lake.draft(ADDRESS, log));
    createLog("");
    assertThatThrownBy(() -> commitOneRow(draft, OPEN)).isInstanceOf(CommitRefusedException.class);
    assertThat(read()).isEmpty();
  }

  @Test
  void leavesNoTableIfTheFirstCommitIsRefused() throws IOException {
    LakeTable draft = lake.openDraft(lake.draft(ADDRESS, log));
    byte[] result = write(draft, 0, inserts(List.of(row(1, "a"))));
    Commit.Fence closesLate =
        history -> {
          if (warehouse.resolve("db.db/t/schema/schema-0").toFile().exists()) {
            throw new CommitRefusedException("too late");
          }
        };
    assertThatThrownBy(
            () -> draft.commit(new Commit(USER, Map.of(), List.of(result), false, closesLate)))
        .isInstanceOf(CommitRefusedException.class);
    draft.discard(List.of(result));
    assertThat(lake.load(ADDRESS)).isEmpty();
    assertThat(filesOnDisk("")).isEmpty();
  }

  @Test
  void refusesWhatPaimonCannotCreate() {
    assertNotDrafted(definition(List.of(), List.of("day(v)"), ""), "plain columns");
    assertNotDrafted(definition(List.of("id"), List.of(), "bucket=-1"), "positive 'bucket'");
    assertNotDrafted(definition(List.of("id"), List.of("v"), ""), "primary key");
    assertNotDrafted(definition(List.of(), List.of(), "bucket=many"), "Paimon cannot create db.t");
  }

  @Test
  void writesAndChangesATableByPath() throws IOException {
    TableAddress path = new TableAddress.AtPath(warehouse.resolve("db.db/t").toString());
    try (Lake paths = FACTORY.open(Map.of(), Addressing.PATH)) {
      assertThat(paths.load(path)).isEmpty();
      commitOneRow(paths.openDraft(paths.draft(path, log)), OPEN);
      paths.load(path).orElseThrow().addColumns(List.of(new DataField("n", DataTypes.INT())));
    }
    assertThat(read()).containsExactly(Arrays.asList(1, "a", null));
  }

  @Test
  void commitsUnderTheLockOfAJdbcCatalog() throws IOException {
    Map<String, String> options =
        Map.of(
            "metastore", "jdbc",
            "uri", "jdbc:sqlite:" + temp.resolve("catalog.db"),
            "lock.enabled", "true",
            "table-default.file.compression", "snappy",
            "warehouse", "file://" + warehouse);
    try (Lake jdbc = FACTORY.open(options, Addressing.EXISTING_CATALOG)) {
      LakeTable draft = jdbc.openDraft(jdbc.draft(ADDRESS, log));
      assertThat(jdbc.load(ADDRESS)).isEmpty();
      commitOneRow(draft, OPEN);
      commitOneRow(jdbc.load(ADDRESS).orElseThrow(), OPEN);
      assertThatThrownBy(() -> commitOneRow(draft, OPEN))
          .isInstanceOf(CommitRefusedException.class);
    }
    assertThat(read()).hasSize(2);
    assertThat(load().options()).containsEntry("file.compression", "snappy");
  }

  @Test
  void addsColumns() throws IOException {
    create(List.of("id"), List.of(), "");
    append(row(1, "a"));
    LakeTable before = load();
    before.addColumns(List.of(new DataField("r", PAIR)));
    assertThat(before.columns()).isEqualTo(PAIR);
    assertThat(load().id()).isEqualTo(before.id());
    type = load().columns();
    append(row(2, "b", row(7, "x")));
    assertThat(read())
        .containsExactly(Arrays.asList(1, "a", null), List.of(2, "b", List.of(7, "x")));
  }

  @Test
  void namesAColumnThatFlussHasNoTypeFor() throws Exception {
    createLog("");
    paimon()
        .schemaManager()
        .commitChanges(SchemaChange.addColumn("doc", org.apache.paimon.types.DataTypes.VARIANT()));
    assertThatThrownBy(() -> load().columns())
        .isInstanceOf(LakeException.class)
        .hasMessageContainingAll("'doc'", "db.t", "VARIANT");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.b", "a b", "it's \"x\"", "表", "50%2F#?", "..x"})
  void keepsOddNamesAsText(String name) throws IOException {
    TableAddress address = new TableAddress.InCatalog(name, name);
    commitOneRow(lake.openDraft(lake.draft(address, log)), OPEN);
    assertThat(lake.load(address).orElseThrow().history()).hasSize(1);
    assertThat(warehouse.toFile().listFiles()).singleElement().matches(db -> db.list().length == 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"../x", "/x", "..", "file:x", "t$branch_b", "a\\b", ""})
  void refusesNamesThatPaimonWouldReadAsPaths(String name) {
    for (TableAddress address :
        List.of(new TableAddress.InCatalog(name, "t"), new TableAddress.InCatalog("db", name))) {
      assertThatThrownBy(() -> lake.draft(address, log)).hasMessageContaining("cannot hold");
      assertThatThrownBy(() -> lake.load(address)).isInstanceOf(LakeException.class);
    }
  }

  private void commitOneRow(LakeTable table, Commit.Fence fence) throws IOException {
    byte[] result = write(table, 0, inserts(List.of(row(1, "a"))));
    table.commit(new Commit(USER, Map.of(), List.of(result), false, fence));
  }

  private void assertNotDrafted(TableDefinition definition, String message) {
    assertThatThrownBy(() -> lake.draft(ADDRESS, definition))
        .isInstanceOf(LakeException.class)
        .hasMessageContaining(message);
  }

  private static void assertRefused(Map<String, String> options, String message) {
    assertThatThrownBy(() -> FACTORY.open(options, Addressing.EXISTING_CATALOG))
        .isInstanceOf(LakeException.class)
        .hasMessageStartingWith(message)
        .hasMessageNotContaining("\n");
  }
}
