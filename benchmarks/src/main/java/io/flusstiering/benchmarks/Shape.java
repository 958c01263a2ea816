package io.flusstiering.benchmarks;

import io.flusstiering.playground.SourceTable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.fluss.metadata.TableDescriptor;

/** A kind of table, with its rows. */
record Shape(String name, TableDescriptor table, Rows rows) {

  @FunctionalInterface
  interface Rows {
    /** Writes about {@code scale} times the usual number, and returns how many it wrote. */
    long write(SourceTable table, double scale);
  }

  /** Rows that are only inserted, and which a sink can take as well as Fluss. */
  @FunctionalInterface
  interface Generator {
    void forEach(double scale, Consumer<List<?>> action);
  }

  record Inserts(Generator generator) implements Rows {
    @Override
    public long write(SourceTable table, double scale) {
      generator.forEach(scale, table::insert);
      table.flush();
      return table.digest().rows();
    }
  }

  static Shape inserted(String name, TableDescriptor.Builder table, Generator rows) {
    return new Shape(name, table.build(), new Inserts(rows));
  }

  static Shape lineItems(String name, TableDescriptor.Builder table, double size) {
    return inserted(name, table, (scale, action) -> LineItems.forEach(scale * size, 0, action));
  }

  Shape inBatchesOf(int batchRows) {
    return new Shape(
        name,
        table,
        (source, scale) -> source.inBatchesOf(batchRows, () -> rows.write(source, scale)));
  }
}
