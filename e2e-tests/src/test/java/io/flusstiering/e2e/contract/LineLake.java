package io.flusstiering.e2e.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.flusstiering.lake.Commit;
import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.lake.TableDefinition;
import io.flusstiering.lake.WriteContext;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.fluss.record.ChangeType;
import org.apache.fluss.row.InternalRow;
import org.apache.fluss.types.DataField;
import org.apache.fluss.types.DataTypeParser;
import org.apache.fluss.types.RowType;

/** Path tables of text: a JSON line for each change, and a JSON file for each state. */
public final class LineLake implements LakeTieringFactory, Lake {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Override
  public String format() {
    return "line";
  }

  @Override
  public Lake open(Map<String, String> options, Addressing addressing) {
    if (addressing != Addressing.PATH) {
      throw new LakeException("The line lake has no catalog. Set option 'path' to a file: URI.");
    }
    return this;
  }

  @Override
  public Optional<LakeTable> load(TableAddress address) throws IOException {
    return newest(address.toString()).map(table -> table);
  }

  @Override
  public byte[] draft(TableAddress at, TableDefinition table) throws IOException {
    String type = table.columns().asSerializableString();
    var head = new Head("" + UUID.randomUUID(), "" + at, table.primaryKey(), table.options());
    return JSON.writeValueAsBytes(new Table(head, 0, type, List.of(), List.of()));
  }

  @Override
  public LakeTable openDraft(byte[] draft) throws IOException {
    return JSON.readValue(draft, Table.class);
  }

  @Override
  public void close() {}

  private static Optional<Table> newest(String uri) throws IOException {
    int version = 0;
    while (Files.exists(file(uri, version + 1 + ".json"))) {
      version++;
    }
    Path state = file(uri, version + ".json");
    return Optional.ofNullable(version == 0 ? null : JSON.readValue(state.toFile(), Table.class));
  }

  private static Path file(String uri, String name) {
    return Path.of(URI.create(uri)).resolve(name);
  }

  record Head(String id, String uri, List<String> key, Map<String, String> options) {}

  record Table(Head head, long version, String type, List<String> data, List<LakeSnapshot> history)
      implements LakeTable {
    @Override
    public String id() {
      return head.id;
    }

    @Override
    public RowType columns() {
      return (RowType) DataTypeParser.parse(type);
    }

    @Override
    public List<String> primaryKey() {
      return head.key;
    }

    @Override
    public Map<String, String> options() {
      return head.options;
    }

    @Override
    public Optional<LakeSnapshot> lastCommitOf(String user) {
      return history.stream().filter(snapshot -> snapshot.user().equals(user)).findFirst();
    }

    @Override
    public LakeWriter newWriter(WriteContext context) {
      var getters = InternalRow.createFieldGetters(context.rowType());
      var lines = new ArrayList<String>();
      return new LakeWriter() {
        @Override
        public void write(ChangeType change, InternalRow row) throws IOException {
          var line = new ArrayList<Object>(List.of(change));
          for (InternalRow.FieldGetter getter : getters) {
            line.add(Objects.toString(getter.getFieldOrNull(row), null));
          }
          lines.add(JSON.writeValueAsString(line));
        }

        @Override
        public byte[] finish() throws IOException {
          String name = "v1-" + UUID.randomUUID() + ".lines";
          Files.createDirectories(file(head.uri, ""));
          Files.write(file(head.uri, name), lines);
          return name.getBytes(UTF_8);
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public long commit(Commit commit) throws IOException {
      Table now = newest(head.uri).orElse(this);
      if (!now.id().equals(id())) {
        throw new CommitRefusedException("Another writer has created " + head.uri);
      }
      commit.fence().check(now.history);
      var files = new ArrayList<>(commit.overwrite() ? List.of() : now.data);
      commit.results().forEach(result -> files.add(new String(result, UTF_8)));
      var all = new ArrayList<>(now.history);
      long id = all.size() + 1;
      long time = System.currentTimeMillis();
      Long parent = id == 1 ? null : id - 1;
      all.add(0, new LakeSnapshot(id, parent, commit.user(), true, commit.properties(), time));
      return new Table(head, now.version + 1, now.type, files, all).publish() ? id : commit(commit);
    }

    @Override
    public void discard(List<byte[]> results) throws IOException {
      for (byte[] result : results) {
        Files.deleteIfExists(file(head.uri, new String(result, UTF_8)));
      }
    }

    @Override
    public void addColumns(List<DataField> columns) throws IOException {
      Table now = newest(head.uri).orElseThrow();
      var fields = Stream.concat(now.columns().getFields().stream(), columns.stream()).toList();
      String wider = new RowType(fields).asSerializableString();
      if (!new Table(head, now.version + 1, wider, now.data, now.history).publish()) {
        addColumns(columns);
      }
    }

    /** A link appears whole, and only where its name is free. */
    private boolean publish() throws IOException {
      Path staged = Files.createTempFile(Files.createDirectories(file(head.uri, "")), ".", "");
      try {
        JSON.writeValue(staged.toFile(), this);
        Files.createLink(file(head.uri, version + ".json"), staged);
        return true;
      } catch (FileAlreadyExistsException lost) {
        return false;
      } finally {
        Files.delete(staged);
      }
    }
  }
}
