package io.flusstiering.paimon;

import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.paimon.snapshot.Compaction;
import io.flusstiering.paimon.snapshot.Expiry;
import io.flusstiering.paimon.snapshot.StampedFiles;
import io.flusstiering.paimon.write.Results;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.paimon.io.DataFilePathFactory;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.utils.FileStorePathFactory;

/** The upkeep of a Paimon table. */
record PaimonUpkeep(FileStoreTable table) implements TableUpkeep {

  /** Every writer of Paimon's compacts and expires, unless the table leaves that to another job. */
  @Override
  public Policy defaults() {
    boolean ours = !table.coreOptions().writeOnly();
    return new Policy(ours, ours);
  }

  @Override
  public boolean compact(Effort effort, Path tempDirectory, Pace pace) throws IOException {
    return new Compaction(table, effort, tempDirectory, pace).run();
  }

  @Override
  public int expire(long oldestKept, Instant lastTime) throws IOException {
    Expiry expiry = new Expiry(table);
    int expired = expiry.snapshotsBefore(oldestKept);
    expiry.partitions(lastTime);
    return expired;
  }

  @Override
  public Map<String, FileStamp> stampedFiles() throws IOException {
    return new StampedFiles(table).list();
  }

  @Override
  public Set<String> unreferenced(Collection<String> locations) throws IOException {
    new Expiry(table).removeLeftOverSnapshots();
    return new StampedFiles(table).unreferenced(locations);
  }

  @Override
  public void delete(String location) throws IOException {
    table.fileIO().delete(new org.apache.paimon.fs.Path(location), false);
  }

  @Override
  public List<String> listFiles(List<byte[]> results) throws IOException {
    FileStorePathFactory directories = table.store().pathFactory();
    List<String> locations = new ArrayList<>();
    for (CommitMessageImpl message : Results.read(results)) {
      DataFilePathFactory paths =
          directories.createDataFilePathFactory(message.partition(), message.bucket());
      DataIncrement files = message.newFilesIncrement();
      Stream.concat(files.newFiles().stream(), files.changelogFiles().stream())
          .forEach(file -> locations.add(paths.toPath(file).toString()));
    }
    return locations;
  }

  @Override
  public boolean exists(String location) throws IOException {
    return table.fileIO().exists(new org.apache.paimon.fs.Path(location));
  }
}
