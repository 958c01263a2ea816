package io.flusstiering.parquet;

import java.util.Map;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * A finished file.
 *
 * @param footer has each chunk's null count and untruncated bounds, unless the column's statistics
 *     are off. INT96 chunks and chunks that hold a NaN have no bounds.
 * @param floats the bounds of every FLOAT and DOUBLE column. Use these in place of the footer's.
 */
public record ParquetSummary(
    long rows, long length, ParquetMetadata footer, Map<ColumnPath, FloatBounds> floats) {}
