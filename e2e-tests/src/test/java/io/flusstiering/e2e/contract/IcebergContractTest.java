package io.flusstiering.e2e.contract;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.iceberg.IcebergTieringFactory;
import io.flusstiering.lake.LakeTieringFactory;
import java.nio.file.Path;
import java.util.List;

class IcebergContractTest extends LakeContract {
  @Override
  LakeTieringFactory factory() {
    return new IcebergTieringFactory();
  }

  @Override
  List<List<Object>> read(Path table, List<String> columns) {
    return TestLake.ICEBERG.read(table, columns);
  }
}
