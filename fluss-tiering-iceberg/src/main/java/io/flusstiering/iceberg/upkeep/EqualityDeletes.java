package io.flusstiering.iceberg.upkeep;

import io.flusstiering.write.KeyIndex;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Accessor;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ByteBuffers;

/**
 * The equality deletes of one partition, as the last sequence number that deletes each key. It is
 * kept on disk: Iceberg's own filter would gather all keys on the heap, anew for each data file.
 */
final class EqualityDeletes implements AutoCloseable {
  private final Schema schema;
  private final KeyIndex lastDeletion;
  private final Map<Set<Integer>, Key> keys = new HashMap<>();

  /** The records to be tested are of this schema. */
  EqualityDeletes(Schema schema, Path tempDirectory) throws IOException {
    this.schema = schema;
    lastDeletion = new KeyIndex(tempDirectory);
  }

  void load(List<DeleteFile> files, FileIO io) throws IOException {
    for (DeleteFile file :
        files.stream().sorted(Comparator.comparing(DeleteFile::dataSequenceNumber)).toList()) {
      Set<Integer> ids = Set.copyOf(file.equalityFieldIds());
      if (ids.stream().anyMatch(id -> schema.findField(id) == null)) {
        throw new IOException(
            file.location() + " deletes by a column that was dropped. Compact with another engine");
      }
      keys.computeIfAbsent(ids, unused -> new Key(schema, ids));
      Schema projection = TypeUtil.select(schema, ids);
      Key key = new Key(projection, ids);
      try (CloseableIterable<Record> deletes =
          FormatModelRegistry.<Record, Object>readBuilder(
                  file.format(),
                  Record.class,
                  io.newInputFile(file.location(), file.fileSizeInBytes()))
              .project(projection)
              .reuseContainers()
              .build()) {
        for (Record delete : deletes) {
          byte[] bytes = key.of(delete);
          lastDeletion.put(bytes, bytes.length, file.dataSequenceNumber());
        }
      }
    }
  }

  /** Whether a row of a data file with this sequence number is deleted. */
  boolean removes(Record row, long sequenceNumber) throws IOException {
    for (Key key : keys.values()) {
      byte[] bytes = key.of(row);
      if (lastDeletion.get(bytes, bytes.length) > sequenceNumber) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() {
    lastDeletion.close();
  }

  /** Some fields of a record as bytes, each with its id, so that all keys can share an index. */
  private static final class Key {
    private final Schema schema;
    private final List<Integer> ids;
    private final InternalRecordWrapper internal;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final DataOutputStream out = new DataOutputStream(bytes);

    Key(Schema schema, Set<Integer> ids) {
      this.schema = schema;
      this.ids = ids.stream().sorted().toList();
      internal = new InternalRecordWrapper(schema.asStruct());
    }

    byte[] of(Record record) throws IOException {
      bytes.reset();
      internal.wrap(record);
      for (int id : ids) {
        Accessor<StructLike> field = schema.accessorForField(id);
        ByteBuffer value = Conversions.toByteBuffer(field.type(), field.get(internal));
        out.writeInt(id);
        out.writeInt(value == null ? -1 : value.remaining());
        if (value != null) {
          out.write(ByteBuffers.toByteArray(value));
        }
      }
      return bytes.toByteArray();
    }
  }
}
