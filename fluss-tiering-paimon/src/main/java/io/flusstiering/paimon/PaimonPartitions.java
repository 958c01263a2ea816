package io.flusstiering.paimon;

import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.PartitionDoneAction;
import io.flusstiering.paimon.snapshot.ReplacedPartitions;
import io.flusstiering.paimon.write.Results;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.partition.actions.PartitionMarkDoneAction;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.utils.InternalRowPartitionComputer;
import org.apache.paimon.utils.PartitionPathUtils;

/** A Paimon table's partitions, which Paimon's own actions mark. */
record PaimonPartitions(FileStoreTable table) implements LakePartitions {

  @Override
  public List<String> keys() {
    return table.partitionKeys();
  }

  @Override
  public Map<String, Long> writtenBy(List<byte[]> results) throws IOException {
    InternalRowPartitionComputer names =
        new InternalRowPartitionComputer(
            table.coreOptions().partitionDefaultName(),
            table.schema().logicalPartitionType(),
            keys().toArray(String[]::new),
            table.coreOptions().legacyPartitionName());
    Map<String, Long> bytes = new HashMap<>();
    for (CommitMessageImpl message : Results.read(results)) {
      List<DataFileMeta> files = message.newFilesIncrement().newFiles();
      if (!files.isEmpty()) {
        String path =
            PartitionPathUtils.generatePartitionPath(names.generatePartValues(message.partition()));
        bytes.merge(
            path.replaceFirst("/$", ""),
            files.stream().mapToLong(DataFileMeta::fileSize).sum(),
            Long::sum);
      }
    }
    return bytes;
  }

  @Override
  public Map<String, String> values(String partition) {
    Map<String, String> values = new LinkedHashMap<>();
    String[] levels = partition.split("/", -1);
    for (int i = 0; i < levels.length; i++) {
      String value =
          PartitionPathUtils.unescapePathName(levels[i].substring(levels[i].indexOf('=') + 1));
      String key = keys().get(i);
      if (typeOf(key) == DataTypeRoot.DATE && value.matches("-?\\d+")) {
        // By default Paimon names a date's partition by the number of its day.
        values.put(key, LocalDate.ofEpochDay(Long.parseLong(value)).toString());
      } else if (!value.equals(table.coreOptions().partitionDefaultName())) {
        values.put(key, value);
      }
    }
    return values;
  }

  @Override
  public boolean overwritesDynamically() {
    return table.coreOptions().dynamicPartitionOverwrite();
  }

  @Override
  public void checkOverwrite(Map<String, String> staticValues) {
    if (!staticValues.isEmpty()) {
      ReplacedPartitions.createFilter(table, staticValues);
    }
  }

  @Override
  public Optional<ZoneId> zone() {
    boolean byInstant =
        keys().stream().anyMatch(key -> typeOf(key) == DataTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    return byInstant && table.coreOptions().legacyPartitionName()
        ? Optional.of(ZoneOffset.UTC)
        : Optional.empty();
  }

  @Override
  public String location() {
    return table.location().toString();
  }

  @Override
  public Optional<PartitionDoneAction> action(String name, Map<String, String> options) {
    Map<String, String> all = new HashMap<>(table.options());
    options.forEach(
        (key, value) -> {
          if (key.startsWith(CoreOptions.PARTITION_MARK_DONE_ACTION.key())) {
            all.put(key, value);
          }
        });
    all.put(CoreOptions.PARTITION_MARK_DONE_ACTION.key(), name);
    CoreOptions settings = CoreOptions.fromMap(all);
    if (List.of("done-partition", "mark-event").contains(name)
        && !settings.partitionedTableInMetastore()) {
      throw new LakeException(
          "Option 'partition.mark-done-action' has '%s', which needs a metastore. Set '%s' on the table, or choose another action."
              .formatted(name, CoreOptions.METASTORE_PARTITIONED_TABLE.key()));
    }
    return name.equals("custom") && !isPaimonAction(settings.partitionMarkDoneCustomClass())
        ? Optional.empty()
        : Optional.of(done -> mark(done.partition(), settings));
  }

  private void mark(String partition, CoreOptions settings) throws IOException {
    try (PartitionMarkDoneAction action =
        PartitionMarkDoneAction.createActions(loader(), table, settings).get(0)) {
      action.markDone(partition + "/");
    } catch (Exception e) {
      throw new IOException(
          "Paimon's action " + settings.partitionMarkDoneActions() + " failed", e);
    }
  }

  private static boolean isPaimonAction(String className) {
    try {
      return PartitionMarkDoneAction.class.isAssignableFrom(loader().loadClass(className));
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private static ClassLoader loader() {
    return Thread.currentThread().getContextClassLoader();
  }

  private DataTypeRoot typeOf(String key) {
    return table.rowType().getField(key).type().getTypeRoot();
  }
}
