package io.flusstiering.iceberg.table;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** A partition tuple that can be a map's key. */
public record Partition(int specId, List<@Nullable Object> values) implements StructLike {

  public static Partition of(ContentFile<?> file) {
    @Nullable Object[] values = new Object[file.partition().size()];
    Arrays.setAll(values, i -> file.partition().get(i, Object.class));
    return new Partition(file.specId(), Arrays.asList(values));
  }

  @Override
  public int size() {
    return values.size();
  }

  @Override
  public <T> @Nullable T get(int position, Class<T> type) {
    return type.cast(values.get(position));
  }

  @Override
  public <T> void set(int position, T value) {
    throw new UnsupportedOperationException("A partition does not change");
  }
}
