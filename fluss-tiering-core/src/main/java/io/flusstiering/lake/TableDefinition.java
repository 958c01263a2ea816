package io.flusstiering.lake;

import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.fluss.types.RowType;

/**
 * A table to create.
 *
 * @param partitionBy column names, or transforms such as {@code day(ts)} where the lake has them
 * @param source how the source spreads its rows, so that the table can be laid out to match
 * @param options the lake's own table options
 */
@PublicEvolving
public record TableDefinition(
    RowType columns,
    List<String> primaryKey,
    List<String> partitionBy,
    Bucketing source,
    Map<String, String> options) {}
