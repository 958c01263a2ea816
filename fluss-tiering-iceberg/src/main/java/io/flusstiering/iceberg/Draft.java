package io.flusstiering.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.iceberg.store.TableStore;
import io.flusstiering.iceberg.table.FileSettings;
import io.flusstiering.iceberg.table.PartitionSpecs;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.types.IcebergTypes;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ValidationException;

/** A table that does not exist yet, with the id and location that it will have. */
record Draft(TableAddress address, TableMetadata metadata) {
  private static final int VERSION = 1;

  static Draft of(TableStore store, TableAddress address, TableDefinition definition)
      throws IOException {
    try {
      Schema schema = IcebergTypes.schema(definition.columns(), definition.primaryKey());
      PartitionSpec spec = PartitionSpecs.parse(schema, definition.partitionBy());
      TableMetadata metadata = stage(store, address, schema, spec, properties(definition));
      TableState.checkWritable(address, metadata);
      FileSettings.check(address, metadata);
      return new Draft(address, metadata);
    } catch (IllegalArgumentException | ValidationException e) {
      throw new LakeException(
          "Cannot create the Iceberg table " + address + ": " + e.getMessage(), e);
    }
  }

  private static TableMetadata stage(
      TableStore store,
      TableAddress address,
      Schema schema,
      PartitionSpec spec,
      Map<String, String> properties)
      throws IOException {
    try {
      return store.stage(address, schema, spec, properties, null).metadata();
    } catch (AlreadyExistsException e) {
      throw new IOException("Another writer has just created the Iceberg table " + address, e);
    }
  }

  private static Map<String, String> properties(TableDefinition definition) {
    Map<String, String> properties = new HashMap<>();
    // Each commit writes all metadata anew, so with frequent commits old copies soon fill a disk.
    properties.put(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true");
    if (!definition.primaryKey().isEmpty()) {
      Stream.of(
              TableProperties.DELETE_MODE, TableProperties.UPDATE_MODE, TableProperties.MERGE_MODE)
          .forEach(mode -> properties.put(mode, "merge-on-read"));
    }
    properties.put(IcebergUpkeep.AUTO_COMPACTION, "true");
    properties.putAll(definition.options());
    return properties;
  }

  /** Stages the table anew, as every process that writes or commits to it has to. */
  TableStore.Staged stage(TableStore store) throws IOException {
    Map<String, String> properties = new HashMap<>(metadata.properties());
    properties.put(TableProperties.FORMAT_VERSION, String.valueOf(metadata.formatVersion()));
    TableStore.Staged staged =
        store.stage(address, metadata.schema(), metadata.spec(), properties, metadata.location());
    if (!staged.metadata().schema().sameSchema(metadata.schema())) {
      throw new LakeException(
          "The catalog numbers the columns of " + address + " anew each time. Create it first.");
    }
    return new TableStore.Staged(
        staged.operations(),
        TableMetadata.buildFrom(staged.metadata()).assignUUID(metadata.uuid()).build());
  }

  byte[] toBytes() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeByte(VERSION);
    address.writeTo(out);
    out.write(TableMetadataParser.toJson(metadata).getBytes(UTF_8));
    return bytes.toByteArray();
  }

  static Draft fromBytes(byte[] bytes) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
    int version = in.readByte();
    if (version != VERSION) {
      throw new IOException("Unknown version " + version + " of an Iceberg table draft");
    }
    TableAddress address = TableAddress.readFrom(in);
    return new Draft(address, TableMetadataParser.fromJson(new String(in.readAllBytes(), UTF_8)));
  }
}
