package io.flusstiering.e2e.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.flusstiering.lake.LakeTieringFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.fluss.types.DataTypeParser;
import org.apache.fluss.types.DataTypeRoot;
import org.apache.fluss.types.RowType;

class LineLakeContractTest extends LakeContract {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Override
  LakeTieringFactory factory() {
    return new LineLake();
  }

  @Override
  List<List<Object>> read(Path table, List<String> columns) throws IOException {
    int version = 1;
    while (Files.exists(table.resolve(version + 1 + ".json"))) {
      version++;
    }
    return replay(table, JSON.readTree(table.resolve(version + ".json").toFile()), columns);
  }

  private static List<List<Object>> replay(Path table, JsonNode state, List<String> columns)
      throws IOException {
    var type = (RowType) DataTypeParser.parse(state.get("type").asText());
    List<String> key = JSON.readerForListOf(String.class).readValue(state.at("/head/key"));
    Map<Object, List<Object>> rows = new LinkedHashMap<>();
    for (JsonNode file : state.get("data")) {
      for (String text : Files.readAllLines(table.resolve(file.asText()))) {
        JsonNode line = JSON.readTree(text);
        Object identity = key.isEmpty() ? new Object() : values(line, type, key);
        switch (line.get(0).asText()) {
          case "DELETE" -> rows.remove(identity);
          case "UPDATE_BEFORE" -> {}
          default -> rows.put(identity, values(line, type, columns));
        }
      }
    }
    return List.copyOf(rows.values());
  }

  private static List<Object> values(JsonNode line, RowType type, List<String> columns) {
    List<Object> values = new ArrayList<>();
    for (String column : columns) {
      int index = type.getFieldIndex(column);
      String text = line.path(index + 1).textValue();
      boolean isNumber = text != null && type.getTypeAt(index).is(DataTypeRoot.BIGINT);
      values.add(isNumber ? Long.valueOf(text) : text);
    }
    return values;
  }
}
