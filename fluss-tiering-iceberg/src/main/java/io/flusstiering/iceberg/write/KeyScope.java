package io.flusstiering.iceberg.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.arrow.KeyEncoder;
import io.flusstiering.arrow.RecordBatch;
import io.flusstiering.iceberg.table.LiveFiles;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.WriteContext;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's files may hold the keys of one writer. Partitions rule out most. Where several
 * writers share a partition, a file's name says whose it is, until a compaction mixes them.
 */
final class KeyScope {
  private static final int DIGEST_CHARACTERS = 12;

  private final String id;
  private final String sameLayout;
  private final String sameWriter;
  private final boolean keysFollowLayout;
  private final Map<Integer, Map<Integer, @Nullable Object>> fixedBySpec = new HashMap<>();

  KeyScope(TableState table, WriteContext context, Partitioner partitioner, RecordBatch first) {
    List<String> key = table.primaryKey();
    List<String> constants = context.constantColumns().stream().filter(key::contains).toList();
    List<String> hashed = context.bucketing().keys();
    keysFollowLayout = !hashed.isEmpty() && key.containsAll(hashed);
    for (PartitionSpec spec : table.metadata().specs()) {
      fixedBySpec.put(spec.specId(), partitioner.fixedValues(spec, constants, first));
    }

    KeyEncoder values = new KeyEncoder(context.rowType(), constants);
    values.encode(first.columns(), first.from());
    Bucketing bucketing = context.bucketing();
    List<String> keyTypes =
        key.stream()
            .map(
                name ->
                    context
                        .rowType()
                        .getTypeAt(context.rowType().getFieldIndex(name))
                        .asSerializableString())
            .toList();
    String layout =
        List.of(key, keyTypes, constants, hashed, bucketing.count(), bucketing.hashedLike())
            .toString();
    String writer =
        context.bucket() + "/" + HexFormat.of().formatHex(values.bytes(), 0, values.length());
    id = String.join("/", table.id(), table.keySchema().asStruct().toString(), layout, writer);
    sameLayout = "k1-" + digest(layout) + "-";
    sameWriter = sameLayout + digest(writer) + "-";
  }

  /** Equal in every round of this bucket. */
  String id() {
    return id;
  }

  /** What the names of this writer's files start with. */
  String filePrefix() {
    return sameWriter;
  }

  List<DataFile> filesIn(LiveFiles live) {
    return fixedBySpec.entrySet().stream()
        .flatMap(spec -> live.dataFiles(spec.getKey(), spec.getValue()).stream())
        .filter(file -> !isAnotherWriters(file.location()))
        .toList();
  }

  private boolean isAnotherWriters(String location) {
    int name = location.lastIndexOf('/') + 1;
    return keysFollowLayout
        && location.startsWith(sameLayout, name)
        && !location.startsWith(sameWriter, name);
  }

  private static String digest(String text) {
    String uuid = UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    return uuid.substring(uuid.length() - DIGEST_CHARACTERS);
  }
}
