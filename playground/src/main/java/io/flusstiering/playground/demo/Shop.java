package io.flusstiering.playground.demo;

import io.flusstiering.playground.FlussCluster;
import io.flusstiering.playground.SourceTable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.metadata.TablePath;
import org.apache.fluss.types.DataTypes;

/** The sample tables: a log of orders, and a primary-key table that each order updates. */
final class Shop {
  private static final int CUSTOMERS = 1_000;
  private static final List<String> PRODUCTS = List.of("canoe", "paddle", "tent", "map", "rope");

  private final SourceTable orders;
  private final SourceTable customers;
  private final Map<Integer, Integer> orderCounts = new HashMap<>();
  private final Random random = new Random(1);

  Shop(FlussCluster cluster) {
    orders =
        create(
            cluster,
            "orders",
            Schema.newBuilder()
                .column("id", DataTypes.BIGINT())
                .column("customer_id", DataTypes.INT())
                .column("product", DataTypes.STRING())
                .column("total", DataTypes.DECIMAL(12, 2))
                .column("order_date", DataTypes.DATE()));
    customers =
        create(
            cluster,
            "customers",
            Schema.newBuilder()
                .column("id", DataTypes.INT())
                .column("name", DataTypes.STRING())
                .column("order_count", DataTypes.INT())
                .primaryKey("id"));
  }

  List<SourceTable> tables() {
    return List.of(orders, customers);
  }

  void takeOrders(int count) {
    for (int i = 0; i < count; i++) {
      long id = orders.digest().rows() + 1;
      int customer = 1 + random.nextInt(CUSTOMERS);
      orders.insert(
          List.of(
              id,
              customer,
              PRODUCTS.get(random.nextInt(PRODUCTS.size())),
              BigDecimal.valueOf(100 + random.nextInt(200_000), 2),
              LocalDate.of(2026, 1, 1).plusDays(id / 1_000)));
      int orderCount = orderCounts.merge(customer, 1, Integer::sum);
      if (orderCount == 1) {
        customers.insert(customer(customer, 1));
      } else {
        customers.update(customer(customer, orderCount - 1), customer(customer, orderCount));
      }
    }
    tables().forEach(SourceTable::flush);
  }

  private static List<?> customer(int id, int orderCount) {
    return List.of(id, "customer-" + id, orderCount);
  }

  private static SourceTable create(FlussCluster cluster, String name, Schema.Builder schema) {
    return SourceTable.create(
        cluster,
        TablePath.of("shop", name),
        TableDescriptor.builder()
            .schema(schema.build())
            .distributedBy(2)
            .property("table.datalake.enabled", "true")
            .property("table.datalake.freshness", "2s")
            .build());
  }
}
