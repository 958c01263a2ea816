package io.flusstiering.sql;

import io.flusstiering.options.Options;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/** Flink SQL's way in. */
public final class TieringTableFactory implements DynamicTableSourceFactory {
  static final String IDENTIFIER = "fluss-tiering";

  /** What the table has a row for: each of the {@code commits}, or each table's {@code status}. */
  static final String REPORT = "report";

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
    return Set.copyOf(Options.ALL);
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    Map<String, String> options = new HashMap<>();
    context
        .getCatalogTable()
        .getOptions()
        .forEach(
            (key, value) ->
                options.put(key.strip().equalsIgnoreCase(REPORT) ? REPORT : key, value));
    options.remove(FactoryUtil.CONNECTOR.key());
    String report = Objects.requireNonNullElse(options.remove(REPORT), "commits").strip();
    DataType rowType = context.getPhysicalRowDataType();
    return report.equalsIgnoreCase("status")
        ? new StatusTableSource(options, rowType)
        : new TieringTableSource(options, report, rowType);
  }
}
