package io.flusstiering.paimon.store;

import io.flusstiering.lake.LakeException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.fs.ByteArraySeekableStream;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileIOLoader;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.options.CatalogOptions;
import org.apache.paimon.options.Options;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;

/**
 * Paimon's files in S3. A snapshot is published by a conditional write, which only one of two
 * racing writers can win. Paimon's own plugin looks and then copies, and both can.
 */
public final class S3FileIo implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final int NOT_IMPLEMENTED = 501;

  /** Whether a bucket has been seen to refuse the second of two conditional writes. */
  private static final Map<S3Object, Boolean> CONDITIONAL = new ConcurrentHashMap<>();

  private S3Settings settings = new S3Settings(Map.of());
  private boolean catalogLocks;

  /** Paimon tries this first for any path, and looks for a plugin if {@link #exists} throws. */
  static final class Loader implements FileIOLoader {
    private static final long serialVersionUID = 1L;

    @Override
    public String getScheme() {
      return "s3";
    }

    @Override
    public FileIO load(Path path) {
      return new S3FileIo();
    }
  }

  private record Status(Path path, boolean directory, long length, long modified)
      implements FileStatus {
    @Override
    public long getLen() {
      return length;
    }

    @Override
    public boolean isDir() {
      return directory;
    }

    @Override
    public Path getPath() {
      return path;
    }

    @Override
    public long getModificationTime() {
      return modified;
    }
  }

  static boolean isS3(Path path) {
    String scheme = path.toUri().getScheme();
    return "s3".equalsIgnoreCase(scheme) || "s3a".equalsIgnoreCase(scheme);
  }

  static boolean serves(Path path, CatalogContext context) {
    return isS3(path) && S3Settings.of(context).unknown().isEmpty();
  }

  @Override
  public void configure(CatalogContext context) {
    settings = S3Settings.of(context);
    Options options = context.options();
    catalogLocks =
        !options.get(CatalogOptions.METASTORE).equals("filesystem")
            && options.getOptional(CatalogOptions.LOCK_ENABLED).orElse(true);
  }

  @Override
  public boolean isObjectStore() {
    return true;
  }

  @Override
  public SeekableInputStream newInputStream(Path path) throws IOException {
    Optional<byte[]> kept = SmallManifests.find(object(path));
    return kept.isPresent()
        ? new ByteArraySeekableStream(kept.get())
        : new S3Download(object(path));
  }

  /** Without line ends, as Paimon reads text. */
  @Override
  public String readFileUtf8(Path path) throws IOException {
    return String.join("", S3Lookups.text(object(path)).lines().toList());
  }

  @Override
  public void overwriteHintFile(Path path, String content) throws IOException {
    overwriteFileUtf8(path, content);
    S3Lookups.noteIfHint(object(path), content);
  }

  @Override
  public PositionOutputStream newOutputStream(Path path, boolean overwrite) throws IOException {
    return new S3Upload(object(path), isConditional(path) && !overwrite);
  }

  @Override
  public boolean tryToWriteAtomic(Path path, String content) throws IOException {
    boolean conditional = isConditional(path);
    if (!conditional && exists(path)) {
      return false;
    }
    try {
      object(path).put(RequestBody.fromString(content), conditional);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return find(path).orElseThrow(() -> new FileNotFoundException(path + " does not exist"));
  }

  @Override
  public boolean exists(Path path) throws IOException {
    if (!isS3(path) || !settings.unknown().isEmpty()) {
      throw new IOException("The built-in S3 client does not serve " + Catalogs.shown(path));
    }
    return find(path).isPresent();
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    S3Object directory = object(path).directory();
    List<FileStatus> found = new ArrayList<>();
    for (ListObjectsV2Response page : S3Lookups.list(directory)) {
      found.addAll(statuses(path, page, directory.key()));
    }
    return found.toArray(FileStatus[]::new);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    Optional<FileStatus> status = find(path);
    if (status.isEmpty()) {
      return false;
    }
    if (!status.get().isDir()) {
      object(path).delete();
      return true;
    }
    for (FileStatus child : listStatus(path)) {
      if (!recursive) {
        throw new IOException(path + " is not empty");
      }
      delete(child.getPath(), true);
    }
    object(path).directory().delete();
    return true;
  }

  @Override
  public void deleteQuietly(Path file) {
    try {
      object(file).delete();
    } catch (IOException e) {
      LOG.warn("Could not delete {}", file, e);
    }
  }

  @Override
  public boolean mkdirs(Path path) throws IOException {
    if (!exists(path)) {
      object(path).directory().put(RequestBody.empty(), false);
    }
    return true;
  }

  /** Of files only, and not atomic. No commit depends on it. */
  @Override
  public boolean rename(Path source, Path target) throws IOException {
    if (exists(target)) {
      return false;
    }
    object(target).copyFrom(object(source));
    object(source).delete();
    return true;
  }

  /** One listing tells a file, a directory and nothing apart, unless a sibling sorts between. */
  private Optional<FileStatus> find(Path path) throws IOException {
    S3Object object = object(path);
    Optional<ListObjectsV2Response> first = S3Lookups.first(object);
    Optional<FileStatus> directory = Optional.of(new Status(path, true, 0, 0));
    if (object.key().isEmpty()) {
      return directory;
    }
    if (first.isEmpty()) {
      return Optional.empty();
    }
    for (FileStatus status : statuses(path, first.get(), "")) {
      if (object(status.getPath()).equals(object)) {
        return Optional.of(status);
      }
    }
    return object.directory().first().isEmpty() ? Optional.empty() : directory;
  }

  private static List<FileStatus> statuses(Path near, ListObjectsV2Response page, String marker) {
    List<FileStatus> statuses = new ArrayList<>();
    for (var file : page.contents()) {
      if (!file.key().equals(marker)) {
        long modified = file.lastModified().toEpochMilli();
        statuses.add(
            new Status(path(near, file.key()), file.key().endsWith("/"), file.size(), modified));
      }
    }
    page.commonPrefixes()
        .forEach(dir -> statuses.add(new Status(path(near, dir.prefix()), true, 0, 0)));
    return statuses;
  }

  private static Path path(Path near, String key) {
    return new Path(near.toUri().getScheme(), near.toUri().getAuthority(), "/" + key);
  }

  /** Asked before the first write, because some stores accept the condition and ignore it. */
  private boolean isConditional(Path path) throws IOException {
    S3Object bucket = object(path).withKey("");
    Boolean conditional = CONDITIONAL.get(bucket);
    if (conditional == null) {
      conditional = refusesSecondWrite(object(path.createTempPath()));
      CONDITIONAL.put(bucket, conditional);
    }
    if (!conditional && !catalogLocks) {
      throw new LakeException(
          "The store of %s has no conditional writes, so two writers can replace each other's commits. %s"
              .formatted(bucket, CommitSafety.USE_A_LOCK));
    }
    return conditional;
  }

  private static boolean refusesSecondWrite(S3Object probe) throws IOException {
    probe.put(RequestBody.empty(), false);
    try {
      probe.put(RequestBody.empty(), true);
      return false;
    } catch (FileAlreadyExistsException e) {
      return true;
    } catch (IOException e) {
      if (isNotImplemented(e.getCause())) {
        return false;
      }
      throw e;
    } finally {
      probe.delete();
    }
  }

  private static boolean isNotImplemented(@Nullable Throwable cause) {
    return cause instanceof S3Exception refusal && refusal.statusCode() == NOT_IMPLEMENTED;
  }

  private S3Object object(Path path) {
    return S3Object.at(settings.client(), path);
  }
}
