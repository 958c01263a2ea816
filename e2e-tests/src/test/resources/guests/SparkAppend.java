import org.apache.spark.sql.SparkSession;

/** Prints the Iceberg table at a path, and appends the row (-1, 'spark') to it. */
public class SparkAppend {
  /** Takes the path and a scratch directory. */
  public static void main(String[] args) throws Exception {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.ui.enabled", "false")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.sql.warehouse.dir", args[1])
            .config("spark.sql.catalog.default_iceberg", "org.apache.iceberg.spark.SparkCatalog")
            .config("spark.sql.catalog.default_iceberg.type", "hadoop")
            .config("spark.sql.catalog.default_iceberg.warehouse", args[1])
            .getOrCreate()) {
      spark
          .read()
          .format("iceberg")
          .load(args[0])
          .collectAsList()
          .forEach(row -> System.out.println("row " + row.mkString(" ")));
      spark
          .sql("SELECT -1L AS id, 'spark' AS name")
          .write()
          .format("iceberg")
          .mode("append")
          .save(args[0]);
    }
  }
}
