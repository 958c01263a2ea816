package io.flusstiering.e2e.values;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.testing.Pairs;
import org.apache.fluss.metadata.Schema;
import org.apache.fluss.metadata.TableDescriptor;

/** Short ways to the tables of a parameterized test. */
final class Tables {
  private Tables() {}

  static Schema idAndName(boolean keyed) {
    return (keyed ? TestTable.idAndName().primaryKey("id") : TestTable.idAndName()).build();
  }

  static TableDescriptor.Builder describe(TestLake lake, Schema schema, String properties) {
    return TestTable.describe(lake.cluster(), schema, Pairs.parse(properties));
  }

  static TestTable create(TestLake lake, Schema schema, String properties) {
    return create(lake, describe(lake, schema, properties));
  }

  static TestTable create(TestLake lake, TableDescriptor.Builder table) {
    return TestTable.create(lake.cluster(), table.build());
  }
}
