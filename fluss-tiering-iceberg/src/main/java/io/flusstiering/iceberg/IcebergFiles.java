package io.flusstiering.iceberg;

import io.flusstiering.iceberg.table.TableState;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.TableFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.util.LocationUtil;

/** Our own files in an Iceberg table's location. */
final class IcebergFiles implements TableFiles {
  private final TableState table;
  private final String root;

  IcebergFiles(TableState table) {
    this.table = table;
    root = LocationUtil.stripTrailingSlash(table.metadata().location()) + "/" + DIRECTORY + "/";
  }

  @Override
  public OutputStream create(String name) {
    return table.io().newOutputFile(root + name).createOrOverwrite();
  }

  @Override
  public InputStream open(String name) throws IOException {
    InputFile file = table.io().newInputFile(root + name);
    try {
      // An object store's stream would miss the file only at its first read.
      if (file.exists()) {
        return file.newStream();
      }
    } catch (NotFoundException e) {
      throw new FileNotFoundException(e.getMessage());
    }
    throw new FileNotFoundException(file.location());
  }

  @Override
  public List<Entry> list(String directory) throws IOException {
    FileIO io = table.io();
    if (!(io instanceof SupportsPrefixOperations listing)) {
      throw new LakeException(
          "%s cannot list files. Set datalake.iceberg.io-impl to one that can."
              .formatted(io.getClass().getName()));
    }
    List<Entry> entries = new ArrayList<>();
    try {
      for (FileInfo file : listing.listPrefix(root + directory + "/")) {
        String location = file.location();
        entries.add(
            new Entry(location.substring(location.lastIndexOf('/') + 1), file.createdAtMillis()));
      }
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof FileNotFoundException) || !entries.isEmpty()) {
        throw e.getCause();
      }
    }
    return entries;
  }

  @Override
  public void delete(String name) {
    table.io().deleteFile(root + name);
  }
}
