package io.flusstiering.sql;

import io.flusstiering.options.Options;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** Flink SQL's way into the sink. */
public final class SinkTableFactory implements DynamicTableSinkFactory {
  static final String IDENTIFIER = "fluss-tiering-sink";

  private final TableAsDetector tableAs = new TableAsDetector();

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    Set<ConfigOption<?>> options = new HashSet<>(Options.ALL);
    options.add(FactoryUtil.SINK_PARALLELISM);
    return options;
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new LakeTableSink(
        new DeclaredTable(context.getObjectIdentifier(), context.getCatalogTable()),
        tableAs.isTableAs(context)
            && context
                .getConfiguration()
                .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                .isEmpty());
  }
}
