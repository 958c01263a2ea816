package io.flusstiering.paimon.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.LakeException;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.paimon.store.Catalogs;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.paimon.Snapshot;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.FileStatus;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.utils.BranchManager;
import org.apache.paimon.utils.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores the {@link CommitRecord} of a user's last commit beside the table's files. From before the
 * snapshot is published until its record is written, a Paimon consumer holds expiry back, so a
 * process may die at any point.
 */
public final class LastCommit {
  private static final Logger LOG = LoggerFactory.getLogger(LastCommit.class);
  private static final int VERSION = 2;
  private static final Pattern FILE_NAME = Pattern.compile("v(\\d+)-snapshot-(\\d+)(?:-(\\d+))?");

  /** A record's file. The name has the ids, so that most decisions need only a listing. */
  private record RecordFile(Path path, int version, long snapshotId, long anchorId) {}

  private static final Comparator<RecordFile> OLDEST_FIRST =
      Comparator.comparingLong(RecordFile::snapshotId).thenComparingLong(RecordFile::anchorId);

  private final FileStoreTable table;
  private final FileIO io;
  private final Path directory;
  private final Path consumers;
  private final String pinPrefix;
  private @Nullable Path pin;

  public LastCommit(FileStoreTable table, String user) {
    // A user's name can be any text, so it stays out of paths.
    this(table, new Path(getRoot(table), UUID.nameUUIDFromBytes(user.getBytes(UTF_8)).toString()));
  }

  private LastCommit(FileStoreTable table, Path directory) {
    this.table = table;
    this.directory = directory;
    io = table.fileIO();
    consumers = new Path(getRoot(table).getParent(), "consumer");
    pinPrefix = "consumer-fluss-tiering-" + directory.getName() + "-";
  }

  /** One for each user that has committed to {@code table}. */
  public static List<LastCommit> listAll(FileStoreTable table) throws IOException {
    return listChildren(table.fileIO(), getRoot(table)).stream()
        .map(directory -> new LastCommit(table, directory))
        .toList();
  }

  /** Keeps the snapshot that is about to take this id from expiring. */
  void pin(long id) throws IOException {
    pin = new Path(consumers, pinPrefix + id + "-" + UUID.randomUUID());
    if (!io.tryToWriteAtomic(pin, new Consumer(id).toJson())) {
      throw new IOException("Could not write " + Catalogs.shown(pin));
    }
  }

  void unpin() {
    if (pin != null) {
      io.deleteQuietly(pin);
    }
  }

  /** Records a published snapshot, and deletes the records and pins that this makes obsolete. */
  void keep(Snapshot snapshot) {
    try {
      write(CommitRecord.create(table, snapshot));
      // An attempt on an id up to ours has lost its race or has failed, whoever made it.
      FileUtils.listOriginalVersionedFiles(io, consumers, pinPrefix)
          .filter(rest -> Long.parseLong(rest.substring(0, rest.indexOf('-'))) <= snapshot.id())
          .forEach(rest -> io.deleteQuietly(new Path(consumers, pinPrefix + rest)));
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "Could not record snapshot {} in {}. It will not expire before the next commit.",
          snapshot.id(),
          Catalogs.shown(directory),
          e);
    }
  }

  /** The last commit, even if it has expired or was rolled back. */
  public Optional<LakeSnapshot> read() throws IOException {
    return readRecord().map(last -> History.describe(last.snapshot()));
  }

  /** See {@link io.flusstiering.lake.LakeTable#findAncestry}. */
  public Ancestry findAncestry(long snapshotId, @Nullable Snapshot current) throws IOException {
    CommitRecord last = readRecord().orElse(null);
    Snapshot live = History.find(table.snapshotManager(), snapshotId);
    if (last != null
        && live != null
        && live.deltaManifestList().equals(last.snapshot().deltaManifestList())) {
      // It was committed after the table was loaded. The fence refuses what is planned on that
      // state.
      return Ancestry.CONFIRMED;
    }
    if (current == null) {
      return Ancestry.REFUTED;
    }
    if (last == null || last.snapshot().id() != snapshotId) {
      return Ancestry.UNKNOWN;
    }
    return last.findAncestry(
        table, Objects.requireNonNull(table.snapshotManager().earliestSnapshot()));
  }

  /** Stores that {@code descendant} descends from the last commit, as the caller has verified. */
  public void recordAncestry(Snapshot descendant) throws IOException {
    CommitRecord last = readRecord().orElse(null);
    if (last != null && last.snapshot().id() < descendant.id() && !last.isAnchor(descendant)) {
      write(last.withAnchor(table, descendant));
    }
  }

  /** Moves the anchor to the latest snapshot if it is among the ids that are about to expire. */
  void recordAncestryBeforeExpiry(long firstId, long endId) throws IOException {
    if (listFiles().stream()
        .limit(1)
        .noneMatch(file -> file.anchorId >= firstId && file.anchorId < endId)) {
      return;
    }
    CommitRecord last = readRecord().orElse(null);
    Snapshot latest = table.snapshotManager().latestSnapshot();
    if (last != null
        && latest != null
        && last.isAnchor(History.find(table.snapshotManager(), last.anchorId()))
        && StreamSupport.stream(new History(table, latest).spliterator(), false)
            .takeWhile(snapshot -> snapshot.id() > last.anchorId())
            .noneMatch(LakeSnapshot::resetsTable)) {
      write(last.withAnchor(table, latest));
    }
  }

  private void write(CommitRecord last) throws IOException {
    long id = last.snapshot().id();
    Path path = new Path(directory, "v%d-snapshot-%d-%d".formatted(VERSION, id, last.anchorId()));
    if (!io.tryToWriteAtomic(path, last.format()) && !readText(path).equals(last.format())) {
      // Left from before a rollback. The snapshot is still pinned, so the record is not needed yet.
      io.delete(path, false);
      io.tryToWriteAtomic(path, last.format());
    }
    RecordFile written = new RecordFile(path, VERSION, id, last.anchorId());
    for (RecordFile file : listFiles()) {
      if (!file.path.getName().equals(path.getName())
          && (OLDEST_FIRST.compare(file, written) <= 0 || isRolledBack(file))) {
        io.deleteQuietly(file.path);
      }
    }
  }

  private boolean isRolledBack(RecordFile file) throws IOException {
    Snapshot actual = History.find(table.snapshotManager(), file.snapshotId);
    return actual == null
        ? file.anchorId > Objects.requireNonNullElse(table.snapshotManager().latestSnapshotId(), 0L)
        : !actual.deltaManifestList().equals(parse(file).snapshot().deltaManifestList());
  }

  private Optional<CommitRecord> readRecord() throws IOException {
    List<RecordFile> files = listFiles();
    if (files.isEmpty()) {
      // A listing misses both files if a record is replaced meanwhile.
      files = listFiles();
    }
    try {
      for (RecordFile file : files) {
        CommitRecord last = parse(file);
        if (last.belongsTo(table)) {
          return Optional.of(last);
        }
      }
      return Optional.empty();
    } catch (FileNotFoundException | NoSuchFileException e) {
      if (listFiles().equals(files)) {
        throw e;
      }
      return readRecord();
    }
  }

  private CommitRecord parse(RecordFile file) throws IOException {
    if (file.version > VERSION) {
      throw new LakeException(
          "The file %s has format version %d. Upgrade fluss-tiering to read it."
              .formatted(Catalogs.shown(file.path), file.version));
    }
    return CommitRecord.parse(file.version, readText(file.path));
  }

  /** Paimon's {@code readFileUtf8} drops line breaks. */
  private String readText(Path path) throws IOException {
    try (InputStream in = io.newInputStream(path)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** The newest comes first. */
  private List<RecordFile> listFiles() throws IOException {
    List<RecordFile> files = new ArrayList<>();
    for (Path path : listChildren(io, directory)) {
      Matcher name = FILE_NAME.matcher(path.getName());
      if (name.matches()) {
        files.add(
            new RecordFile(
                path,
                Integer.parseInt(name.group(1)),
                Long.parseLong(name.group(2)),
                Long.parseLong(Objects.requireNonNullElse(name.group(3), name.group(2)))));
      }
    }
    files.sort(OLDEST_FIRST.reversed());
    return files;
  }

  private static List<Path> listChildren(FileIO io, Path directory) throws IOException {
    try {
      return Stream.of(io.listStatus(directory)).map(FileStatus::getPath).toList();
    } catch (FileNotFoundException | NoSuchFileException e) {
      return List.of();
    }
  }

  private static Path getRoot(FileStoreTable table) {
    return new Path(
        BranchManager.branchPath(table.location(), table.snapshotManager().branch()),
        "fluss-tiering");
  }
}
