package io.flusstiering.paimon;

import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.paimon.store.Catalogs;
import io.flusstiering.paimon.store.Lookahead;
import io.flusstiering.paimon.write.WritePath;
import java.io.IOException;
import java.util.Map;
import org.apache.paimon.utils.FileOperationThreadPool;
import org.apache.paimon.utils.ManifestReadThreadPool;

/** Selected by {@code datalake.format=paimon}. */
public final class PaimonTieringFactory implements LakeTieringFactory {
  @Override
  public String format() {
    return "paimon";
  }

  @Override
  public Lake open(Map<String, String> options, Addressing addressing) throws IOException {
    return new PaimonLake(Catalogs.context(options), addressing);
  }

  @Override
  public boolean supportsRecordBatchWrite(LakeTable table) {
    return table instanceof PaimonTable paimon && paimon.writePath() != WritePath.ROWS;
  }

  @Override
  public boolean supportsPartitionMarkDone() {
    return true;
  }

  @Override
  public boolean hasMergeEngines() {
    return true;
  }

  /** These pools' threads would idle for a minute, in which many more jobs can come and go. */
  @Override
  public void unload() {
    ManifestReadThreadPool.getExecutorService(null).shutdown();
    FileOperationThreadPool.getExecutorService(0).shutdown();
    Lookahead.stop();
  }
}
