package io.flusstiering.iceberg.write;

import static java.util.Objects.requireNonNull;

import io.flusstiering.lake.CommitRefusedException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Data and position delete files as bytes, within a {@link WriteResult}. Iceberg's JSON form cannot
 * carry every partition value, such as NaN.
 */
final class FileCodec {
  private static final int NULL = -1;

  private FileCodec() {}

  interface Writes<T> {
    void write(T value) throws IOException;
  }

  interface Reads<T> {
    T read() throws IOException;
  }

  static final class Output extends DataOutputStream {
    private final Map<Integer, PartitionSpec> specs;

    Output(OutputStream out, Map<Integer, PartitionSpec> specs) {
      super(out);
      this.specs = specs;
    }

    void writeFile(ContentFile<?> file) throws IOException {
      writeInt(file.specId());
      List<Types.NestedField> fields =
          requireNonNull(specs.get(file.specId())).partitionType().fields();
      for (int i = 0; i < fields.size(); i++) {
        writeBuffer(
            Conversions.toByteBuffer(fields.get(i).type(), file.partition().get(i, Object.class)));
      }
      writeUTF(file.location());
      writeUTF(file.format().name());
      writeLong(file.fileSizeInBytes());
      writeLong(file.recordCount());
      writeMap(file.columnSizes(), this::writeLong);
      writeMap(file.valueCounts(), this::writeLong);
      writeMap(file.nullValueCounts(), this::writeLong);
      writeMap(file.nanValueCounts(), this::writeLong);
      writeMap(file.lowerBounds(), this::writeBuffer);
      writeMap(file.upperBounds(), this::writeBuffer);
      writeList(Objects.requireNonNullElse(file.splitOffsets(), List.<Long>of()), this::writeLong);
    }

    void writeDeleteFile(DeleteFile file) throws IOException {
      writeFile(file);
      writeUTF(Objects.requireNonNullElse(file.referencedDataFile(), ""));
      if (file.format() == FileFormat.PUFFIN) {
        writeLong(file.contentOffset());
        writeLong(file.contentSizeInBytes());
      }
    }

    <T> void writeList(List<T> values, Writes<? super T> element) throws IOException {
      writeInt(values.size());
      for (T value : values) {
        element.write(value);
      }
    }

    private <T> void writeMap(@Nullable Map<Integer, T> map, Writes<T> value) throws IOException {
      writeList(
          map == null ? List.<Map.Entry<Integer, T>>of() : List.copyOf(map.entrySet()),
          entry -> {
            writeInt(entry.getKey());
            value.write(entry.getValue());
          });
    }

    private void writeBuffer(@Nullable ByteBuffer buffer) throws IOException {
      writeInt(buffer == null ? NULL : buffer.remaining());
      if (buffer != null) {
        write(ByteBuffers.toByteArray(buffer));
      }
    }
  }

  static final class Input extends DataInputStream {
    private final Map<Integer, PartitionSpec> specs;

    Input(byte[] bytes, Map<Integer, PartitionSpec> specs) {
      super(new ByteArrayInputStream(bytes));
      this.specs = specs;
    }

    DataFile readDataFile() throws IOException {
      PartitionSpec spec = readSpec();
      StructLike partition = readPartition(spec);
      return readFile().asData(spec, partition);
    }

    DeleteFile readDeleteFile() throws IOException {
      PartitionSpec spec = readSpec();
      StructLike partition = readPartition(spec);
      WrittenFile file = readFile();
      FileMetadata.Builder deletes = file.asDeletes(spec, partition);
      String referenced = readUTF();
      deletes.withReferencedDataFile(referenced.isEmpty() ? null : referenced);
      if (file.format() == FileFormat.PUFFIN) {
        deletes.withContentOffset(readLong()).withContentSizeInBytes(readLong());
      }
      return deletes.build();
    }

    List<String> readStrings() throws IOException {
      return readList(() -> readUTF());
    }

    <T> List<T> readList(Reads<T> element) throws IOException {
      List<T> values = new ArrayList<>();
      for (int left = readInt(); left > 0; left--) {
        values.add(element.read());
      }
      return values;
    }

    private PartitionSpec readSpec() throws IOException {
      PartitionSpec spec = specs.get(readInt());
      if (spec == null) {
        throw new CommitRefusedException("The round's Iceberg partition spec was removed");
      }
      return spec;
    }

    private StructLike readPartition(PartitionSpec spec) throws IOException {
      StructLike partition = GenericRecord.create(spec.partitionType());
      for (int i = 0; i < partition.size(); i++) {
        Type type = spec.partitionType().fields().get(i).type();
        int length = readInt();
        if (length != NULL) {
          Object value = Conversions.fromByteBuffer(type, ByteBuffer.wrap(readNBytes(length)));
          partition.set(i, value instanceof CharSequence text ? text.toString() : value);
        }
      }
      return partition;
    }

    private WrittenFile readFile() throws IOException {
      Reads<ByteBuffer> bound = () -> ByteBuffer.wrap(readNBytes(readInt()));
      return new WrittenFile(
          readUTF(),
          FileFormat.valueOf(readUTF()),
          readLong(),
          new Metrics(
              readLong(),
              readMap(this::readLong),
              readMap(this::readLong),
              readMap(this::readLong),
              readMap(this::readLong),
              readMap(bound),
              readMap(bound)),
          readList(this::readLong));
    }

    private <T> @Nullable Map<Integer, T> readMap(Reads<T> value) throws IOException {
      Map<Integer, T> map = new HashMap<>();
      for (int left = readInt(); left > 0; left--) {
        map.put(readInt(), value.read());
      }
      return map.isEmpty() ? null : map;
    }
  }
}
