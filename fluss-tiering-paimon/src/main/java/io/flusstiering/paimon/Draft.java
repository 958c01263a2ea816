package io.flusstiering.paimon;

import io.flusstiering.lake.Bucketing;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.paimon.types.PaimonTypes;
import io.flusstiering.paimon.write.Placement;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.io.DataInputDeserializer;
import org.apache.paimon.io.DataOutputSerializer;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaValidation;
import org.apache.paimon.schema.TableSchema;

/** A table that files can be written for before it exists. */
record Draft(TableAddress address, TableSchema schema) {
  private static final int VERSION = 1;

  static Draft of(TableAddress address, TableDefinition definition, Map<String, String> defaults) {
    for (String partition : definition.partitionBy()) {
      if (!definition.columns().getFieldNames().contains(partition)) {
        throw new LakeException(
            "%s cannot be partitioned by '%s': Paimon partitions by plain columns only."
                .formatted(address, partition));
      }
    }
    Map<String, String> options = new HashMap<>(defaults);
    // Otherwise a date's directory is named by its day number.
    options.putIfAbsent(CoreOptions.PARTITION_GENERATE_LEGACY_NAME.key(), "false");
    options.putAll(definition.options());
    addBuckets(definition, options);
    try {
      Schema.Builder schema =
          Schema.newBuilder()
              .primaryKey(definition.primaryKey())
              .partitionKeys(definition.partitionBy())
              .options(options);
      definition
          .columns()
          .getFields()
          .forEach(
              column ->
                  schema.column(
                      column.getName(),
                      PaimonTypes.toPaimon(column.getType()),
                      column.getDescription().orElse(null)));
      TableSchema table = TableSchema.create(0, schema.build());
      SchemaValidation.validateTableSchema(table);
      Placement.requireKnownBuckets(address, table);
      return new Draft(address, table);
    } catch (LakeException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new LakeException("Paimon cannot create %s: %s".formatted(address, e.getMessage()), e);
    }
  }

  /** Follows the source's buckets where that spares writers from spreading their rows. */
  private static void addBuckets(TableDefinition definition, Map<String, String> options) {
    Bucketing source = definition.source();
    boolean keyed = !definition.primaryKey().isEmpty();
    List<String> eligible = keyed ? definition.primaryKey() : definition.columns().getFieldNames();
    boolean sameKey =
        !source.keys().isEmpty()
            && eligible.containsAll(source.keys())
            && source.keys().stream().noneMatch(definition.partitionBy()::contains);
    if (keyed || (sameKey && Placement.hashesLikePaimon(source))) {
      options.putIfAbsent(CoreOptions.BUCKET.key(), String.valueOf(Math.max(1, source.count())));
    }
    if (sameKey && !options.getOrDefault(CoreOptions.BUCKET.key(), "-1").startsWith("-")) {
      options.putIfAbsent(CoreOptions.BUCKET_KEY.key(), String.join(",", source.keys()));
    }
  }

  byte[] toBytes() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(1024);
    out.writeInt(VERSION);
    address.writeTo(out);
    out.write(schema.toString().getBytes(StandardCharsets.UTF_8));
    return out.getCopyOfBuffer();
  }

  static Draft fromBytes(byte[] bytes) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    int version = in.readInt();
    if (version != VERSION) {
      throw new IOException("Unknown version " + version + " of a drafted Paimon table.");
    }
    TableAddress address = TableAddress.readFrom(in);
    byte[] json = new byte[in.available()];
    in.readFully(json);
    return new Draft(address, TableSchema.fromJson(new String(json, StandardCharsets.UTF_8)));
  }
}
