package io.flusstiering.benchmarks;

import io.flusstiering.playground.SourceTable;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.types.DataTypes;

/** The TPC-H lineitem table, in two buckets. */
final class LineItems {
  private LineItems() {}

  static TableDescriptor.Builder logTable() {
    return TableDescriptor.builder().schema(columns().build()).distributedBy(2);
  }

  static TableDescriptor.Builder keyedTable() {
    return TableDescriptor.builder()
        .schema(columns().primaryKey("orderkey", "linenumber").build())
        // Iceberg tables take only one bucket key.
        .distributedBy(2, "orderkey");
  }

  /** The log table, partitioned by a further column. */
  static TableDescriptor.Builder tableByYear() {
    return logTable()
        .schema(columns().column("shipyear", DataTypes.STRING()).build())
        .partitionedBy("shipyear");
  }

  static void insertAllByYear(SourceTable table, double scale) {
    for (LineItem item : new LineItemGenerator(scale, 1, 1)) {
      List<Object> row = new ArrayList<>(row(item, 0));
      row.add(Integer.toString(LocalDate.ofEpochDay(item.getShipDate()).getYear()));
      table.insert(row);
    }
    table.flush();
  }

  static void forEach(double scale, int daysLate, Consumer<List<?>> action) {
    new LineItemGenerator(scale, 1, 1).forEach(item -> action.accept(row(item, daysLate)));
  }

  static void insertAll(SourceTable table, double scale) {
    insert(table, new LineItemGenerator(scale, 1, 1));
  }

  static void insertFirstHalf(SourceTable table, double scale) {
    insert(table, new LineItemGenerator(scale, 1, 2));
  }

  /** Inserts the second half, each row followed by an update in the first. Returns the changes. */
  static long insertSecondHalfAndUpdateFirst(SourceTable table, double scale) {
    Iterator<LineItem> older = new LineItemGenerator(scale, 1, 2).iterator();
    long changes = 0;
    for (LineItem item : new LineItemGenerator(scale, 2, 2)) {
      table.insert(row(item, 0));
      changes++;
      if (older.hasNext()) {
        LineItem old = older.next();
        table.update(row(old, 0), row(old, 1));
        changes++;
      }
    }
    table.flush();
    return changes;
  }

  private static void insert(SourceTable table, Iterable<LineItem> items) {
    items.forEach(item -> table.insert(row(item, 0)));
    table.flush();
  }

  private static Schema.Builder columns() {
    return Schema.newBuilder()
        .column("orderkey", DataTypes.BIGINT())
        .column("partkey", DataTypes.BIGINT())
        .column("suppkey", DataTypes.BIGINT())
        .column("linenumber", DataTypes.INT())
        .column("quantity", DataTypes.DECIMAL(15, 2))
        .column("extendedprice", DataTypes.DECIMAL(15, 2))
        .column("discount", DataTypes.DECIMAL(15, 2))
        .column("tax", DataTypes.DECIMAL(15, 2))
        .column("returnflag", DataTypes.STRING())
        .column("linestatus", DataTypes.STRING())
        .column("shipdate", DataTypes.DATE())
        .column("commitdate", DataTypes.DATE())
        .column("receiptdate", DataTypes.DATE())
        .column("shipinstruct", DataTypes.STRING())
        .column("shipmode", DataTypes.STRING())
        .column("comment", DataTypes.STRING());
  }

  static List<?> row(LineItem item, int daysLate) {
    return List.of(
        item.getOrderKey(),
        item.getPartKey(),
        item.getSupplierKey(),
        item.getLineNumber(),
        BigDecimal.valueOf(item.getQuantity() * 100, 2),
        BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
        BigDecimal.valueOf(item.getDiscountPercent(), 2),
        BigDecimal.valueOf(item.getTaxPercent(), 2),
        item.getReturnFlag(),
        item.getStatus(),
        LocalDate.ofEpochDay(item.getShipDate()),
        LocalDate.ofEpochDay(item.getCommitDate()),
        LocalDate.ofEpochDay((long) item.getReceiptDate() + daysLate),
        item.getShipInstructions(),
        item.getShipMode(),
        item.getComment());
  }
}
