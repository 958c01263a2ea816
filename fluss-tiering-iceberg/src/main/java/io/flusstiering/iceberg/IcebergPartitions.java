package io.flusstiering.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.iceberg.table.PartitionSpecs;
import io.flusstiering.iceberg.table.ReplacedPartitions;
import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.iceberg.write.WriteResult;
import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.PartitionDoneAction;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLDecoder;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ScanTaskUtil;

/** An Iceberg table's partitions under its current spec. */
record IcebergPartitions(TableState table) implements LakePartitions {

  @Override
  public List<String> keys() {
    return spec().fields().stream()
        .filter(IcebergPartitions::counts)
        .map(PartitionField::name)
        .toList();
  }

  @Override
  public Map<String, Long> writtenBy(List<byte[]> results) throws IOException {
    Map<String, Long> bytes = new HashMap<>();
    for (byte[] encoded : results) {
      // The commit refuses the result of another table.
      WriteResult result =
          WriteResult.read(encoded, table.id(), table.metadata().specsById()).orElse(null);
      if (result != null) {
        List<ContentFile<?>> added = new ArrayList<>(result.dataFiles());
        if (result.deletes() != null) {
          added.addAll(result.deletes().ofNewRows());
          added.addAll(result.deletes().ofOlderRows());
          result.deletes().emptied().forEach(file -> bytes.putIfAbsent(nameOf(file), 0L));
        }
        added.forEach(
            file -> bytes.merge(nameOf(file), ScanTaskUtil.contentSizeInBytes(file), Long::sum));
      }
    }
    return bytes;
  }

  @Override
  public Map<String, String> values(String partition) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String level : partition.split("/", -1)) {
      String[] pair = level.split("=", 2);
      if (pair.length == 2 && !pair[1].equals("null")) {
        values.put(URLDecoder.decode(pair[0], UTF_8), URLDecoder.decode(pair[1], UTF_8));
      }
    }
    return values;
  }

  @Override
  public boolean isPartitioned() {
    return spec().isPartitioned();
  }

  @Override
  public boolean isPartitionedBy(String field) {
    try {
      return PartitionSpecs.findField(spec(), field).isPresent();
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  @Override
  public void checkOverwrite(Map<String, String> staticValues) {
    ReplacedPartitions.parseStaticValues(spec(), staticValues);
  }

  /** Iceberg takes the hours and days of an instant in UTC. */
  @Override
  public Optional<ZoneId> zone() {
    return spec().fields().stream()
        .filter(IcebergPartitions::counts)
        .map(field -> spec().schema().findType(field.sourceId()))
        .filter(
            type ->
                Types.TimestampType.withZone().equals(type)
                    || Types.TimestampNanoType.withZone().equals(type))
        .findAny()
        .map(type -> ZoneOffset.UTC);
  }

  @Override
  public String location() {
    return table.metadata().location();
  }

  @Override
  public Optional<PartitionDoneAction> action(String name, Map<String, String> options) {
    return switch (name) {
      case "success-file" -> Optional.of(done -> writeSuccessFile(done.partition()));
      case "http-report" ->
          Optional.of(
              new HttpReport(
                  Objects.requireNonNull(options.get("partition.mark-done-action.http.url")),
                  options.get("partition.mark-done-action.http.params")));
      default -> Optional.empty();
    };
  }

  /** It is empty, as Hadoop's is, so that nobody can read half of it. */
  private void writeSuccessFile(String partition) throws IOException {
    String file = table.dataDirectory() + partition + "/_SUCCESS";
    try (OutputStream out = table.io().newOutputFile(file).createOrOverwrite()) {
      out.flush();
    }
  }

  private String nameOf(ContentFile<?> file) {
    PartitionSpec spec = table.metadata().spec(file.specId());
    String[] levels = spec.partitionToPath(file.partition()).split("/", -1);
    return IntStream.range(0, spec.fields().size())
        .filter(i -> counts(spec.fields().get(i)))
        .mapToObj(i -> levels[i])
        .collect(Collectors.joining("/"));
  }

  /** Fluss spreads its tables over a bucket transform, or over a column of bucket numbers. */
  private static boolean counts(PartitionField field) {
    return !field.transform().isVoid()
        && !field.transform().toString().startsWith("bucket")
        && !field.name().equals("__bucket");
  }

  private PartitionSpec spec() {
    return table.metadata().spec();
  }
}
