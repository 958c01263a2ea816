package io.flusstiering.iceberg.store;

import io.flusstiering.write.DurableFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * The local file system as a commit needs it. A POSIX rename replaces its target, so of two racing
 * processes both would win. A hard link is refused if the name is taken.
 */
final class LinkingFileSystem extends RawLocalFileSystem {
  private static final String VERSION_HINT = "version-hint.text";

  LinkingFileSystem(Configuration configuration) {
    // To initialize it would enter this class in a table of Hadoop's, which outlives the job.
    setConf(configuration);
    statistics = new Statistics("file");
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    File from = pathToFile(source);
    File to = pathToFile(target);
    if (target.getName().equals(VERSION_HINT)) {
      Files.move(from.toPath(), to.toPath(), StandardCopyOption.ATOMIC_MOVE);
      return true;
    }
    if (!DurableFiles.link(from.toPath(), to.toPath())) {
      return false;
    }
    Files.deleteIfExists(from.toPath());
    return true;
  }

  /** The hint stays until it is replaced. The checksum that Hadoop may have left must go. */
  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return path.getName().equals(VERSION_HINT)
        ? Files.deleteIfExists(NioLocalFileIO.checksumOf(pathToFile(path).toPath()))
        : super.delete(path, recursive);
  }

  /** Leaves it to the umask. Without its native library Hadoop would start a process for this. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
