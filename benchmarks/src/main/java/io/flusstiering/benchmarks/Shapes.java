package io.flusstiering.benchmarks;

import io.flusstiering.benchmarks.Shape.Generator;
import io.flusstiering.benchmarks.Shape.Inserts;
import io.trino.tpch.TextPool;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.fluss.metadata.LogFormat;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;
import org.apache.fluss.types.DataType;
import org.apache.fluss.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** lineitem, and tables unlike it. Each of those is sized for a few seconds of the stock job. */
final class Shapes {
  static final Shape LOG = Shape.lineItems("log", LineItems.logTable(), 1);

  private static final List<String> WORDS =
      List.of("new", "paid", "packed", "shipped", "delivered", "returned", "lost in transit");

  private record Column(DataType type, Function<SplittableRandom, Object> value) {}

  private static final List<Column> MIXED =
      List.of(
          new Column(DataTypes.BIGINT(), random -> random.nextLong(1_000_000_000L)),
          new Column(DataTypes.INT(), random -> random.nextInt(100)),
          new Column(DataTypes.DOUBLE(), random -> random.nextInt(100_000) / 100.0),
          new Column(DataTypes.STRING(), Shapes::word),
          new Column(DataTypes.STRING(), random -> "user-" + random.nextInt(1_000_000)),
          new Column(DataTypes.BOOLEAN(), SplittableRandom::nextBoolean),
          new Column(
              DataTypes.DECIMAL(12, 2), random -> BigDecimal.valueOf(random.nextInt(9_999), 2)),
          new Column(
              DataTypes.DATE(), random -> LocalDate.ofEpochDay(20_000L + random.nextInt(999))),
          new Column(
              DataTypes.TIMESTAMP(6),
              random ->
                  LocalDateTime.ofEpochSecond(
                      1_700_000_000L + random.nextInt(86_400), 0, ZoneOffset.UTC)));

  private Shapes() {}

  static List<Shape> all() {
    Shape tiny = Shape.lineItems("10000-rows", LineItems.logTable(), 10_000 / 6e6);
    return List.of(
        mixed("128-columns", 128, 0, 200_000),
        mixed("mostly-nulls", 64, 0.95, 1_000_000),
        nested(),
        longText(),
        randomUpdates(),
        Shape.lineItems("batches-of-10", LineItems.logTable(), 0.03).inBatchesOf(10),
        Shape.lineItems("batches-of-128", LineItems.logTable(), 0.2).inBatchesOf(128),
        Shape.lineItems("batches-of-4096", LineItems.logTable(), 0.25).inBatchesOf(4_096),
        partitions(1),
        Shape.lineItems("indexed-log", LineItems.logTable().logFormat(LogFormat.INDEXED), 0.2),
        Shape.lineItems("compacted-log", LineItems.logTable().logFormat(LogFormat.COMPACTED), 0.2),
        // Thrice, since such a round takes only a few ticks of the CPU clock.
        tiny,
        tiny,
        tiny);
  }

  /** For the share of the time that goes to checking batches, by their width and length. */
  static List<Shape> batchSizes() {
    List<Shape> shapes = new ArrayList<>();
    for (int columns : List.of(32, 128)) {
      for (int rows : List.of(128, 1_024)) {
        String name = "%d-columns-by-%d-rows".formatted(columns, rows);
        shapes.add(mixed(name, columns, 0, 25_000_000 / columns).inBatchesOf(rows));
      }
    }
    return shapes;
  }

  private static Shape mixed(String name, int columns, double nulls, int rows) {
    Schema.Builder schema = Schema.newBuilder();
    for (int i = 0; i < columns; i++) {
      schema.column("c" + i, MIXED.get(i % MIXED.size()).type());
    }
    return Shape.inserted(
        name,
        inTwoBuckets(schema),
        generated(
            rows,
            (id, random) -> {
              @Nullable Object[] row = new Object[columns];
              for (int i = 0; i < columns; i++) {
                if (random.nextDouble() >= nulls) {
                  row[i] = MIXED.get(i % MIXED.size()).value().apply(random);
                }
              }
              return Arrays.asList(row);
            }));
  }

  private static Shape nested() {
    DataType place =
        DataTypes.ROW(
            DataTypes.FIELD("city", DataTypes.STRING()), DataTypes.FIELD("zip", DataTypes.INT()));
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("scores", DataTypes.ARRAY(DataTypes.INT()))
            .column("labels", DataTypes.MAP(DataTypes.STRING(), DataTypes.STRING()))
            .column("home", place)
            .column("stops", DataTypes.ARRAY(place));
    return Shape.inserted(
        "nested",
        inTwoBuckets(schema),
        generated(
            800_000,
            (id, random) -> {
              Map<String, String> labels = new HashMap<>();
              for (int i = random.nextInt(5); i > 0; i--) {
                labels.put("label" + i, word(random));
              }
              return List.of(
                  id,
                  random.ints(random.nextInt(10), 0, 1_000).boxed().toList(),
                  labels,
                  place(random),
                  Stream.generate(() -> place(random)).limit(random.nextInt(4)).toList());
            }));
  }

  private static Shape longText() {
    Schema.Builder schema =
        Schema.newBuilder().column("id", DataTypes.BIGINT()).column("text", DataTypes.STRING());
    return Shape.inserted(
        "long-text",
        inTwoBuckets(schema),
        generated(
            100_000,
            (id, random) -> {
              TextPool prose = TextPool.getDefaultTextPool();
              int start = random.nextInt(prose.size() - 8_000);
              return List.of(id, prose.getText(start, start + random.nextInt(500, 8_000)));
            }));
  }

  static Shape partitions(int count) {
    Schema.Builder schema = Schema.newBuilder().column("part", DataTypes.STRING());
    for (int i = 0; i < MIXED.size(); i++) {
      schema.column("c" + i, MIXED.get(i).type());
    }
    return new Shape(
        count + (count == 1 ? "-partition" : "-partitions"),
        inTwoBuckets(schema).distributedBy(count == 1 ? 2 : 1).partitionedBy("part").build(),
        (table, scale) -> {
          // A small warm-up has fewer, as the stock job's time goes with their number.
          int made = (int) Math.ceil(count * Math.min(1, scale));
          table.createPartitions("part", made);
          Generator rows =
              generated(
                  2_000_000,
                  (id, random) ->
                      Stream.concat(
                              Stream.of("p" + id / 500 % made),
                              MIXED.stream().map(column -> column.value().apply(random)))
                          .toList());
          return new Inserts(rows).write(table, scale);
        });
  }

  /** Each key is written three times on average, in no order. */
  private static Shape randomUpdates() {
    Schema.Builder schema = Schema.newBuilder().column("id", DataTypes.STRING()).primaryKey("id");
    for (int i = 0; i < MIXED.size(); i++) {
      schema.column("c" + i, MIXED.get(i).type());
    }
    return new Shape(
        "random-updates",
        inTwoBuckets(schema).build(),
        (table, scale) -> {
          int[] versions = new int[(int) Math.ceil(300_000 * scale)];
          SplittableRandom random = new SplittableRandom(1);
          for (int i = 0; i < 3 * versions.length; i++) {
            int key = random.nextInt(versions.length);
            if (versions[key]++ == 0) {
              table.insert(account(key, 1));
            } else {
              table.update(account(key, versions[key] - 1), account(key, versions[key]));
            }
          }
          table.flush();
          return 3L * versions.length;
        });
  }

  private static List<?> account(int key, int version) {
    SplittableRandom random = new SplittableRandom((long) key << 32 | version);
    return Stream.concat(
            Stream.of(Long.toHexString(new SplittableRandom(key).nextLong())),
            MIXED.stream().map(column -> column.value().apply(random)))
        .toList();
  }

  private static Generator generated(int rows, BiFunction<Long, SplittableRandom, List<?>> row) {
    return (scale, action) -> {
      SplittableRandom random = new SplittableRandom(1);
      for (long id = 0; id < rows * scale; id++) {
        action.accept(row.apply(id, random));
      }
    };
  }

  private static TableDescriptor.Builder inTwoBuckets(Schema.Builder schema) {
    return TableDescriptor.builder().schema(schema.build()).distributedBy(2);
  }

  private static String word(SplittableRandom random) {
    return WORDS.get(random.nextInt(WORDS.size()));
  }

  private static List<?> place(SplittableRandom random) {
    return List.of("city " + random.nextInt(500), random.nextInt(99_999));
  }
}
