package io.flusstiering.engine.columns;

import io.flusstiering.lake.LakeTable;
import io.flusstiering.options.SchemaEvolution;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.RowType;

/** The changes after which a lake table holds a source's columns. */
public record SchemaChanges(List<DataField> added, List<DataField> widened) {
  /**
   * Rejects a missing column unless {@code evolution} adds it. A type that it does not widen is
   * left for {@link ColumnMapping} to reject.
   */
  public static SchemaChanges plan(RowType source, LakeTable table, SchemaEvolution evolution) {
    RowType existing = table.columns();
    List<DataField> added =
        ColumnMapping.missing(source, existing).stream()
            .map(column -> new DataField(column.getName(), column.getType().copy(true)))
            .toList();
    if (!added.isEmpty() && evolution == SchemaEvolution.NONE) {
      String name = added.get(0).getName();
      throw TieringException.permanent(
          "The lake table has no column '%s'. Did you mean '%s'? To add the column, set 'schema-evolution' to add-columns."
              .formatted(name, findNearestName(name, source, existing)));
    }
    List<DataField> widened = new ArrayList<>();
    for (DataField column :
        evolution == SchemaEvolution.WIDEN ? existing.getFields() : List.<DataField>of()) {
      int index = ColumnMapping.counterpart(column.getName(), existing, source);
      if (index != ColumnMapping.NOWHERE
          && !table.primaryKey().contains(column.getName())
          && isWidening(column.getType(), source.getTypeAt(index))) {
        widened.add(
            new DataField(
                column.getName(), source.getTypeAt(index).copy(column.getType().isNullable())));
      }
    }
    return new SchemaChanges(added, widened);
  }

  public boolean isEmpty() {
    return added.isEmpty() && widened.isEmpty();
  }

  /** The columns of {@code existing} after these changes. */
  public RowType applyTo(RowType existing) {
    List<DataField> columns = new ArrayList<>(existing.getFields());
    widened.forEach(column -> columns.set(existing.getFieldIndex(column.getName()), column));
    columns.addAll(added);
    return new RowType(columns);
  }

  public void commitTo(LakeTable table) throws IOException {
    if (!widened.isEmpty()) {
      table.widenColumns(widened);
    }
    if (!added.isEmpty()) {
      table.addColumns(added);
    }
  }

  /** The promotions that need no rewrite of data files. */
  private static boolean isWidening(DataType from, DataType to) {
    return to.isAnyOf(
            DataTypeRoot.SMALLINT,
            DataTypeRoot.INTEGER,
            DataTypeRoot.BIGINT,
            DataTypeRoot.DOUBLE,
            DataTypeRoot.DECIMAL)
        && TypeFit.fits(from, to.copy(true))
        && !TypeFit.fits(to, from.copy(true));
  }

  /**
   * Prefers the columns that {@code source} does not write, since a typing error leaves one out.
   */
  private static String findNearestName(String name, RowType source, RowType existing) {
    List<DataField> unwritten = ColumnMapping.missing(existing, source);
    return (unwritten.isEmpty() ? existing.getFields() : unwritten)
        .stream()
            .map(DataField::getName)
            .min(
                Comparator.comparing(
                    candidate ->
                        LevenshteinDistance.getDefaultInstance()
                            .apply(
                                name.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT))))
            .orElseThrow();
  }
}
