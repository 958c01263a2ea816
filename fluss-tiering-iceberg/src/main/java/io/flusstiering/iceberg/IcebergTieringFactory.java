package io.flusstiering.iceberg;

import io.flusstiering.iceberg.store.TableStores;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeTieringFactory.Addressing;
import java.io.IOException;
import java.util.Map;

/** Tiers into Apache Iceberg tables of format versions 1 to 3. */
public final class IcebergTieringFactory implements LakeTieringFactory {
  @Override
  public String format() {
    return "iceberg";
  }

  @Override
  public Lake open(Map<String, String> options, Addressing addressing) throws IOException {
    try {
      Class.forName("org.apache.hadoop.conf.Configuration");
    } catch (ClassNotFoundException | LinkageError e) {
      throw new LakeException(
          "Iceberg needs Hadoop's client jars. Put hadoop-client-api and hadoop-client-runtime in"
              + " Flink's lib directory, or set HADOOP_CLASSPATH.",
          e);
    }
    SharedPools.start();
    return new IcebergLake(TableStores.open(options, addressing));
  }

  @Override
  public boolean supportsRecordBatchWrite(LakeTable table) {
    return table instanceof IcebergTable iceberg && iceberg.takesColumns();
  }

  @Override
  public boolean supportsPartitionMarkDone() {
    return true;
  }

  @Override
  public void unload() {
    SharedPools.stop();
  }
}
