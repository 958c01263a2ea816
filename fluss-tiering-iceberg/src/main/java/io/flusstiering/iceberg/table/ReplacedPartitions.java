package io.flusstiering.iceberg.table;

import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.PartitionOverwrite;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that one {@link PartitionOverwrite} replaces, as values of some fields of the
 * current spec.
 */
public final class ReplacedPartitions {
  /** How the rows of a file relate to these partitions. */
  private enum Overlap {
    NONE,
    UNKNOWN,
    FULL
  }

  private final TableMetadata metadata;
  private final PartitionOverwrite overwrite;
  private final List<PartitionField> fields;
  private final Set<List<@Nullable Object>> tuples = new HashSet<>();

  /**
   * For each spec, the indexes into {@link #fields} of those that it has too, and the tuples
   * reduced to them.
   */
  private final Map<Integer, Projection> projections = new HashMap<>();

  private record Projection(List<Integer> fileIndexes, Set<List<@Nullable Object>> tuples) {}

  public ReplacedPartitions(
      TableMetadata metadata, PartitionOverwrite overwrite, List<DataFile> newFiles) {
    this.metadata = metadata;
    this.overwrite = overwrite;
    if (overwrite.staticValues().isEmpty()) {
      fields =
          metadata.spec().fields().stream().filter(field -> !field.transform().isVoid()).toList();
      for (DataFile file : newFiles) {
        if (file.specId() != metadata.defaultSpecId()) {
          throw new CommitRefusedException(
              "The table's partitioning has changed during the overwrite");
        }
        tuples.add(
            project(
                Partition.of(file).values(),
                fields.stream().map(metadata.spec().fields()::indexOf).toList()));
      }
    } else {
      Map<PartitionField, Object> values =
          parseStaticValues(metadata.spec(), overwrite.staticValues());
      fields = List.copyOf(values.keySet());
      tuples.add(new ArrayList<>(values.values()));
      if (!newFiles.stream().allMatch(this::contains)) {
        throw new CommitRefusedException(
            "Some rows lie outside PARTITION " + overwrite.staticValues());
      }
    }
  }

  /**
   * Throws a {@link LakeException} unless each value is one of an identity field of {@code spec}.
   */
  public static Map<PartitionField, Object> parseStaticValues(
      PartitionSpec spec, Map<String, String> staticValues) {
    Map<PartitionField, Object> values = new LinkedHashMap<>();
    staticValues.forEach(
        (column, text) -> {
          try {
            PartitionField field = PartitionSpecs.findField(spec, column).orElseThrow();
            values.put(field, parseValue(spec.schema().findType(field.sourceId()), text));
          } catch (RuntimeException e) {
            throw new LakeException(
                "PARTITION (%s = '%s') does not name a partition of the table: %s. Select the value in the query instead."
                    .formatted(column, text, e.getMessage()),
                e);
          }
        });
    return values;
  }

  /** Whether all rows of {@code file} are in these partitions. */
  public boolean contains(ContentFile<?> file) {
    return getOverlap(file) == Overlap.FULL;
  }

  /**
   * The files of {@code liveFiles} to remove. Fails if a data file of an older spec may hold both
   * rows to replace and others.
   */
  public List<ContentFile<?>> selectFiles(List<ContentFile<?>> liveFiles) {
    for (ContentFile<?> file : liveFiles) {
      if (file instanceof DataFile && getOverlap(file) == Overlap.UNKNOWN) {
        throw new LakeException(
            "The file %s was written before the table got its current partitioning, and may hold rows of the partitions to overwrite among others. Rewrite such files with Iceberg's rewrite_data_files, and run the job again."
                .formatted(file.location()));
      }
    }
    return liveFiles.stream().filter(this::contains).toList();
  }

  /** Refuses the commit if a snapshot after the base may have changed rows of these partitions. */
  public void checkUnchanged(Table table) {
    for (Snapshot snapshot :
        History.ancestors(metadata)
            .takeWhile(
                ancestor -> !Objects.equals(ancestor.snapshotId(), overwrite.baseSnapshotId()))
            .toList()) {
      SnapshotChanges changes = SnapshotChanges.builderFor(table).snapshot(snapshot).build();
      if (History.describe(snapshot).changesRows()
          && (overlapsAny(changes.addedDataFiles())
              || overlapsAny(changes.removedDataFiles())
              || overlapsAny(changes.addedDeleteFiles()))) {
        throw PartitionOverwrite.createConflict(snapshot.snapshotId());
      }
    }
  }

  private boolean overlapsAny(Iterable<? extends ContentFile<?>> files) {
    return StreamSupport.stream(files.spliterator(), false)
        .anyMatch(file -> getOverlap(file) != Overlap.NONE);
  }

  private Overlap getOverlap(ContentFile<?> file) {
    Projection projection = projections.computeIfAbsent(file.specId(), this::projectOntoSpec);
    if (!projection
        .tuples()
        .contains(project(Partition.of(file).values(), projection.fileIndexes()))) {
      return Overlap.NONE;
    }
    return projection.fileIndexes().size() == fields.size() ? Overlap.FULL : Overlap.UNKNOWN;
  }

  private Projection projectOntoSpec(int specId) {
    List<PartitionField> specFields = metadata.spec(specId).fields();
    List<Integer> tupleIndexes = new ArrayList<>();
    List<Integer> fileIndexes = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      for (int j = 0; j < specFields.size(); j++) {
        if (PartitionSpecs.areEquivalent(fields.get(i), specFields.get(j))) {
          tupleIndexes.add(i);
          fileIndexes.add(j);
        }
      }
    }
    return new Projection(
        fileIndexes,
        tuples.stream().map(tuple -> project(tuple, tupleIndexes)).collect(Collectors.toSet()));
  }

  private static List<@Nullable Object> project(
      List<@Nullable Object> tuple, List<Integer> indexes) {
    List<@Nullable Object> values = new ArrayList<>();
    indexes.forEach(index -> values.add(tuple.get(index)));
    return values;
  }

  private static Object parseValue(Type type, String text) {
    if (type.equals(Types.TimestampType.withoutZone())) {
      String timestamp = text.strip().replace(' ', 'T');
      return Literal.of(timestamp.contains("T") ? timestamp : timestamp + "T00:00")
          .to(type)
          .value();
    }
    return switch (type.typeId()) {
      case STRING -> text;
      case DECIMAL -> new BigDecimal(text.strip()).setScale(((Types.DecimalType) type).scale());
      case BOOLEAN, INTEGER, LONG, DATE -> Conversions.fromPartitionString(type, text.strip());
      default ->
          throw new IllegalArgumentException(
              "a value of type " + type + " cannot be given as text");
    };
  }
}
