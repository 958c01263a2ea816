package io.flusstiering.iceberg.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.LockManager;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.apache.iceberg.hadoop.Util;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Iceberg's commits in the Hadoop layout, on a file system of our choice. */
final class DirectoryOperations extends HadoopTableOperations {
  private static final Logger LOG = LoggerFactory.getLogger(DirectoryOperations.class);

  private final FileSystem fileSystem;
  private final CheckingLock lock;

  DirectoryOperations(Path location, FileIO io, FileSystem fileSystem, @Nullable LockManager lock) {
    this(location, io, fileSystem, new CheckingLock(lock));
  }

  private DirectoryOperations(Path location, FileIO io, FileSystem fileSystem, CheckingLock lock) {
    super(location, io, fileSystem.getConf(), lock);
    this.fileSystem = fileSystem;
    this.lock = lock;
  }

  @Override
  protected FileSystem getFileSystem(Path path, Configuration configuration) {
    return fileSystem;
  }

  @Override
  public void commit(@Nullable TableMetadata base, TableMetadata metadata) {
    lock.check = temporary -> checkIsCurrent(base, temporary);
    super.commit(base, metadata);
    if (lock.target != null) {
      removeStaleHint(new Path(lock.target));
    }
  }

  /**
   * The next version's name can be free although {@code base} is stale: old metadata files are
   * deleted, and the table may have been recreated. If that happens after this check, {@code
   * temporary} is gone too, and the rename fails.
   */
  @SuppressWarnings("ReferenceEquality") // Iceberg tells versions of the metadata by identity.
  private void checkIsCurrent(@Nullable TableMetadata base, String temporary) {
    try {
      if (base == null || refresh() == base) {
        return;
      }
    } catch (ValidationException | IllegalStateException e) {
      LOG.debug("The table was dropped or has many later versions", e);
    }
    io().deleteFile(temporary);
    throw new CommitFailedException("The table has changed since it was loaded");
  }

  /**
   * Iceberg writes the hint after the metadata file, without a condition. If the table was
   * recreated in between, the hint names a missing version and fails every reader.
   */
  private void removeStaleHint(Path metadataFile) {
    try {
      if (!fileSystem.exists(metadataFile)) {
        io().deleteFile(new Path(metadataFile.getParent(), Util.VERSION_HINT_FILENAME).toString());
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.warn("Could not check the version hint of {}", metadataFile, e);
    }
  }

  /**
   * Iceberg takes the lock between writing a metadata file and renaming it, which is the one hook
   * at that point. Its default lock is left out: it knows only its own process.
   */
  private static final class CheckingLock implements LockManager {
    private final @Nullable LockManager delegate;
    private Consumer<String> check = temporary -> {};
    private @Nullable String target;

    CheckingLock(@Nullable LockManager delegate) {
      this.delegate = delegate;
    }

    @Override
    public boolean acquire(String metadataFile, String temporary) {
      target = metadataFile;
      if (delegate != null && !delegate.acquire(metadataFile, temporary)) {
        return false;
      }
      check.accept(temporary);
      return true;
    }

    @Override
    public boolean release(String metadataFile, String temporary) {
      return delegate == null || delegate.release(metadataFile, temporary);
    }

    @Override
    public void initialize(Map<String, String> properties) {}

    @Override
    public void close() {}
  }
}
