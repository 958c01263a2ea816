package io.flusstiering.iceberg.write;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;

/** A finished file, of rows or of deletes. */
record WrittenFile(
    String location, FileFormat format, long length, Metrics metrics, List<Long> splitOffsets) {

  DataFile asData(PartitionSpec spec, StructLike partition) {
    DataFiles.Builder file = DataFiles.builder(spec);
    if (spec.isPartitioned()) {
      file.withPartition(partition);
    }
    return file.withPath(location)
        .withFormat(format)
        .withFileSizeInBytes(length)
        .withMetrics(metrics)
        .withSplitOffsets(splitOffsets.isEmpty() ? null : splitOffsets)
        .build();
  }

  FileMetadata.Builder asDeletes(PartitionSpec spec, StructLike partition) {
    return FileMetadata.deleteFileBuilder(spec)
        .ofPositionDeletes()
        .withPartition(partition)
        .withPath(location)
        .withFormat(format)
        .withFileSizeInBytes(length)
        .withMetrics(metrics)
        .withSplitOffsets(splitOffsets.isEmpty() ? null : splitOffsets);
  }
}
