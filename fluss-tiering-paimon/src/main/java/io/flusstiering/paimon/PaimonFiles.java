package io.flusstiering.paimon;

import io.flusstiering.lake.TableFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.BranchManager;

/** Our own files in a Paimon table's directory. */
final class PaimonFiles implements TableFiles {
  private final FileIO io;
  private final Path root;

  PaimonFiles(FileStoreTable table) {
    io = table.fileIO();
    // Each branch has a history of its own, by which these files are kept or removed.
    root =
        new Path(
            BranchManager.branchPath(table.location(), table.snapshotManager().branch()),
            DIRECTORY);
  }

  @Override
  public OutputStream create(String name) throws IOException {
    return io.newOutputStream(new Path(root, name), true);
  }

  @Override
  public InputStream open(String name) throws IOException {
    return io.newInputStream(new Path(root, name));
  }

  @Override
  public List<Entry> list(String directory) throws IOException {
    try {
      return Arrays.stream(io.listStatus(new Path(root, directory)))
          .map(file -> new Entry(file.getPath().getName(), file.getModificationTime()))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  @Override
  public void delete(String name) throws IOException {
    io.delete(new Path(root, name), false);
  }
}
