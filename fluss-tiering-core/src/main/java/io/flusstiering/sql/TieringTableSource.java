package io.flusstiering.sql;

import io.flusstiering.CommitReport;
import io.flusstiering.FlussTiering;
import io.flusstiering.options.JobOptions;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table that runs the tiering while it is read, and has a row for each commit.
 *
 * <p>It checks its options here and not in the factory, because Flink answers a factory's failure
 * by printing every option, and does not know all that are secret.
 */
final class TieringTableSource implements ScanTableSource {
  private final Map<String, String> options;
  private final String report;
  private final DataType rowType;

  TieringTableSource(Map<String, String> options, String report, DataType rowType) {
    this.report = report;
    this.options = options;
    this.rowType = rowType;
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    if (!report.equalsIgnoreCase("commits")) {
      throw new ValidationException(
          "Option 'report' cannot be '%s'. Give commits or status.".formatted(report));
    }
    boolean bounded = new JobOptions(options).isExport();
    ReportColumn[] columns =
        ((RowType) rowType.getLogicalType())
            .getFields().stream().map(ReportColumn::of).toArray(ReportColumn[]::new);
    TypeInformation<RowData> type = context.createTypeInformation(rowType);
    return new DataStreamScanProvider() {
      @Override
      public DataStream<RowData> produceDataStream(
          ProviderContext unused, StreamExecutionEnvironment env) {
        List<Transformation<?>> program = env.getTransformations();
        int before = program.size();
        DataStream<RowData> rows =
            rows(FlussTiering.service().options(options).attachTo(env), columns, type);
        // Left there, the operators of a mere EXPLAIN would run with the user's next env.execute().
        program.subList(before, program.size()).clear();
        return rows;
      }

      @Override
      public boolean isBounded() {
        return bounded;
      }
    };
  }

  private static DataStream<RowData> rows(
      DataStream<CommitReport> reports, ReportColumn[] columns, TypeInformation<RowData> type) {
    return reports
        .map(
            report -> {
              GenericRowData row = new GenericRowData(columns.length);
              for (int i = 0; i < columns.length; i++) {
                row.setField(i, columns[i].read(report));
              }
              return (RowData) row;
            },
            type)
        .name("Report rows")
        .setParallelism(1);
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public DynamicTableSource copy() {
    return new TieringTableSource(options, report, rowType);
  }

  @Override
  public String asSummaryString() {
    return TieringTableFactory.IDENTIFIER;
  }
}
