package io.flusstiering.lake;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;

/**
 * Files of our own beside a table's, which its readers and its orphan file removal pass over. A
 * name is a relative path of plain characters, such as {@code notes/1}.
 */
@PublicEvolving
public interface TableFiles {

  /** The directory in the table's location that holds them. */
  String DIRECTORY = "_fluss-tiering";

  /** A file, by its name within the listed directory. */
  record Entry(String name, long modifiedMillis) {}

  /** Replaces a file of that name. Others may see a part of the content until it is closed. */
  OutputStream create(String name) throws IOException;

  /**
   * Opens a file for reading.
   *
   * @throws FileNotFoundException if there is none
   */
  InputStream open(String name) throws IOException;

  /** The files of a directory that has no directories within. Empty if it does not exist. */
  List<Entry> list(String directory) throws IOException;

  /** Does nothing if there is no such file. */
  void delete(String name) throws IOException;
}
