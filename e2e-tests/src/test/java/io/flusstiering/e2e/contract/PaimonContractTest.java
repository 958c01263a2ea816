package io.flusstiering.e2e.contract;

import io.flusstiering.e2e.harness.TestLake;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.paimon.PaimonTieringFactory;
import java.nio.file.Path;
import java.util.List;

class PaimonContractTest extends LakeContract {
  @Override
  LakeTieringFactory factory() {
    return new PaimonTieringFactory();
  }

  @Override
  List<List<Object>> read(Path table, List<String> columns) {
    return TestLake.PAIMON.read(table, columns);
  }
}
