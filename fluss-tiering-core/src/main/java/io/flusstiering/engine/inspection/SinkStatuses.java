package io.flusstiering.engine.inspection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.flusstiering.engine.snapshot.Marks;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableFiles;
import io.flusstiering.round.TableStatus;
import io.flusstiering.round.TableStatus.State;
import io.flusstiering.round.TieringException;
import io.flusstiering.round.WritePath;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** The status of the sinks that write to {@code table}, from their last commits and last errors. */
public record SinkStatuses(LakeTable table) {
  private static final String FILE_PREFIX = "sink-";

  /**
   * The first line of the stored message is {@code jobName}, which may be too long for a file name.
   */
  public void recordFailure(String jobName, TieringException error) throws IOException {
    new LastError(
            Instant.now(),
            error.isPermanent(),
            jobName.replace('\n', ' ') + "\n" + error.getMessage())
        .write(table, FILE_PREFIX + UUID.nameUUIDFromBytes(jobName.getBytes(UTF_8)));
  }

  public List<TableStatus> list(String commitUserPrefix, String targetName, WritePath writePath)
      throws IOException {
    Map<String, LakeSnapshot> commits = new HashMap<>();
    List<LakeSnapshot> snapshots = new ArrayList<>(table.listLastCommits());
    snapshots.sort(Comparator.comparingLong(LakeSnapshot::timeMillis));
    for (LakeSnapshot snapshot : snapshots) {
      if (Marks.isBy(snapshot, commitUserPrefix)) {
        commits.put(snapshot.properties().getOrDefault(Marks.JOB, "").replace('\n', ' '), snapshot);
      }
    }
    Map<String, LastError> errors = readErrors();
    Set<String> jobNames = new TreeSet<>(commits.keySet());
    jobNames.addAll(errors.keySet());
    List<TableStatus> statuses = new ArrayList<>();
    for (String jobName : jobNames) {
      Optional<TableStatus.LastCommit> commit =
          Optional.ofNullable(commits.get(jobName)).map(StatusFinder::describe);
      Optional<LastError> error =
          Optional.ofNullable(errors.get(jobName))
              .filter(last -> commit.isEmpty() || last.time().isAfter(commit.get().time()));
      State state =
          error.map(last -> last.permanent() ? State.PAUSED : State.FAILING).orElse(State.OK);
      statuses.add(
          new TableStatus(
              "sink: " + jobName,
              state,
              targetName,
              null,
              commit.orElse(null),
              writePath,
              error.map(LastError::message).orElse(null)));
    }
    return statuses;
  }

  private Map<String, LastError> readErrors() throws IOException {
    Map<String, LastError> errors = new HashMap<>();
    Optional<TableFiles> files = table.files();
    for (TableFiles.Entry file :
        files.isEmpty() ? List.<TableFiles.Entry>of() : files.get().list(LastError.DIRECTORY)) {
      if (file.name().startsWith(FILE_PREFIX)) {
        LastError.read(table, file.name())
            .filter(error -> error.message().contains("\n"))
            .ifPresent(
                error -> {
                  String[] jobAndMessage = error.message().split("\n", 2);
                  errors.put(
                      jobAndMessage[0],
                      new LastError(error.time(), error.permanent(), jobAndMessage[1]));
                });
      }
    }
    return errors;
  }
}
