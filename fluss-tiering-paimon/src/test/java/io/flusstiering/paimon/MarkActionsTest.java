package io.flusstiering.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import io.flusstiering.lake.PartitionDoneAction;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.CatalogLoader;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.partition.actions.PartitionMarkDoneAction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The actions that only Paimon has. */
class MarkActionsTest extends PaimonFixture {
  private static final List<String> HEARD = new CopyOnWriteArrayList<>();

  /** A metastore that notes what it is told of partitions. */
  public static final class NotingMetastore implements CatalogFactory {
    @Override
    public String identifier() {
      return "noting";
    }

    @Override
    public Catalog create(FileIO io, Path warehouse, CatalogContext context) {
      return new FileSystemCatalog(io, warehouse, context) {
        @Override
        public CatalogLoader catalogLoader() {
          return () -> this;
        }

        @Override
        public boolean supportsPartitionModification() {
          return true;
        }

        @Override
        public void createPartitions(Identifier table, List<Map<String, String>> partitions) {
          HEARD.add("added " + partitions + " to " + table.getFullName());
        }

        @Override
        public void markDonePartitions(Identifier table, List<Map<String, String>> partitions) {
          HEARD.add("event for " + partitions + " of " + table.getFullName());
        }
      };
    }
  }

  /** A user's action that was written for Paimon's own sink. */
  public static final class PaimonStyle implements PartitionMarkDoneAction {
    @Override
    public void markDone(String partition) {
      HEARD.add("called with " + partition);
    }

    @Override
    public void close() {}
  }

  @ParameterizedTest
  @CsvSource({
    "done-partition, added [{v=a/b.done}] to db.t",
    "mark-event, event for [{v=a/b}] of db.t",
    "custom, called with v=a%2Fb/"
  })
  void anActionIsToldOfThePartitionThatWasWritten(String action, String heard) throws IOException {
    lake.close();
    lake =
        FACTORY.open(
            Map.of("warehouse", warehouse.toString(), "metastore", "noting"), Addressing.CATALOG);
    create(List.of(), List.of("v"), "metastore.partitioned-table=true");
    byte[] files = write(load(), 0, inserts(List.of(row(1, "a/b"))));
    commit(files);
    LakePartitions partitions = load().partitions().orElseThrow();
    String partition = partitions.writtenBy(List.of(files)).keySet().iterator().next();
    HEARD.clear();

    partitions
        .action(
            action, Map.of("partition.mark-done-action.custom.class", PaimonStyle.class.getName()))
        .orElseThrow()
        .markDone(
            new PartitionDoneAction.Done(
                "db.t", partitions.location(), partition, partitions.values(partition)));

    assertThat(HEARD).containsExactly(heard);
  }
}
