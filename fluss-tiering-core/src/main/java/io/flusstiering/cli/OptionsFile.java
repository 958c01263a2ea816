package io.flusstiering.cli;

import io.flusstiering.options.Options;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * Reads options from YAML, with the parser that Flink ships. It stops short of giving values a
 * type, since that would turn the password 0123 into 123.
 */
final class OptionsFile {
  private static final Set<String> NOTHING = Set.of("~", "null", "Null", "NULL");

  private final String file;
  private final Map<String, String> options = new HashMap<>();

  private OptionsFile(String file) {
    this.file = file;
  }

  static Map<String, String> read(String file) {
    OptionsFile reader = new OptionsFile(file);
    reader.parse().ifPresent(root -> reader.add("", root));
    return reader.options;
  }

  private Optional<Node> parse() {
    if (!Files.isReadable(Path.of(file)) || Files.isDirectory(Path.of(file))) {
      throw TieringException.permanent(
          "Option 'config' is '%s', which is no file that can be read.".formatted(file));
    }
    // The parser's messages are not passed on: they quote the line, which may hold a secret.
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      return new Compose(LoadSettings.builder().build()).composeInputStream(in);
    } catch (MarkedYamlEngineException e) {
      throw wrong(
          e.getProblemMark(),
          "this is not YAML. Write one 'option: value' a line, indent with spaces, and put single"
              + " quotes around a value that starts with a sign such as * or holds ': '.");
    } catch (IOException | YamlEngineException e) {
      throw wrong(Optional.empty(), "this is not text in UTF-8. Save it in that encoding.");
    }
  }

  private void add(String prefix, Node node) {
    if (!(node instanceof MappingNode mapping) || node.isRecursive()) {
      throw wrong(node.getStartMark(), "write 'option: value', with a space after the colon.");
    }
    for (NodeTuple entry : mapping.getValue()) {
      String key = Options.canonical(prefix + scalar(entry.getKeyNode()));
      Node value = entry.getValueNode();
      if (value instanceof MappingNode) {
        add(key + ".", value);
      } else if (options.put(key, text(value)) != null) {
        throw wrong(entry.getKeyNode().getStartMark(), "'%s' is given twice.".formatted(key));
      }
    }
  }

  private String text(Node node) {
    return (node instanceof SequenceNode list ? list.getValue() : List.of(node))
        .stream().map(this::scalar).collect(Collectors.joining(","));
  }

  private String scalar(Node node) {
    if (node instanceof ScalarNode scalar) {
      return scalar.isPlain() && NOTHING.contains(scalar.getValue()) ? "" : scalar.getValue();
    }
    throw wrong(node.getStartMark(), "a list holds only plain values.");
  }

  private TieringException wrong(Optional<Mark> place, String problem) {
    String line = place.map(mark -> ", line " + (mark.getLine() + 1)).orElse("");
    return TieringException.permanent(
        "Option 'config': in %s%s, %s".formatted(file, line, problem));
  }
}
