package io.flusstiering.flink.sink;

import io.flusstiering.round.SinkInput;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.runtime.io.network.api.writer.SubtaskStateMapper;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.MathUtils;
import org.jspecify.annotations.Nullable;

/**
 * Sends all changes of a key to one writer. After {@code keyBy} a batch job would sort the rows and
 * lose their order, and with {@code partitionCustom} Flink would refuse unaligned checkpoints.
 */
final class KeyHash extends StreamPartitioner<RowData> {
  private static final long serialVersionUID = 1L;

  private final int[] keyIndexes;
  private final RowData.FieldGetter[] key;

  KeyHash(SinkInput input) {
    keyIndexes = input.key().stream().mapToInt(input.type()::getFieldIndex).toArray();
    key =
        IntStream.of(keyIndexes)
            .mapToObj(
                field -> RowData.createFieldGetter(input.type().getTypeAt(field).copy(true), field))
            .toArray(RowData.FieldGetter[]::new);
  }

  @Override
  public int selectChannel(SerializationDelegate<StreamRecord<RowData>> record) {
    RowData row = record.getInstance().getValue();
    int hash = 0;
    for (RowData.FieldGetter column : key) {
      Object value = column.getFieldOrNull(row);
      hash =
          31 * hash
              + (value instanceof byte[] bytes ? Arrays.hashCode(bytes) : Objects.hashCode(value));
    }
    return MathUtils.murmurHash(hash) % numberOfChannels;
  }

  @Override
  public StreamPartitioner<RowData> copy() {
    return this;
  }

  @Override
  public SubtaskStateMapper getDownstreamSubtaskStateMapper() {
    return SubtaskStateMapper.FULL;
  }

  @Override
  public boolean isPointwise() {
    return false;
  }

  /** In a batch job, Flink shares one shuffle among all consumers whose partitioners are equal. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyHash hash
        && super.equals(hash)
        && Arrays.equals(keyIndexes, hash.keyIndexes);
  }

  @Override
  public int hashCode() {
    return 31 * super.hashCode() + Arrays.hashCode(keyIndexes);
  }

  @Override
  public String toString() {
    return "HASH";
  }
}
