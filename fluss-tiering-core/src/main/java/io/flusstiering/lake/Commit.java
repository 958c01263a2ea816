package io.flusstiering.lake;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * What one round adds to a lake table.
 *
 * @param user recorded with every snapshot of this commit, as are the properties
 * @param describe makes the {@link #properties} from the results that reach the lake in the end
 * @param results from {@link LakeWriter#finish}; those of one Fluss bucket come in log order
 * @param overwrite whether these rows replace all that the table holds
 * @param partitionOverwrite the partitions that these rows replace, or null. It is given only to a
 *     table that has passed {@link LakePartitions#checkOverwrite}, and never with {@code
 *     overwrite}.
 * @param alive to be called while long work goes on, or else the commit counts as hung
 * @param tempDirectory for what such work spills
 */
@PublicEvolving
public record Commit(
    String user,
    Function<List<byte[]>, Map<String, String>> describe,
    List<byte[]> results,
    boolean overwrite,
    @Nullable PartitionOverwrite partitionOverwrite,
    Fence fence,
    Runnable alive,
    Path tempDirectory) {

  /** A commit outside of a job: nobody times it, and it spills where the JVM does. */
  public Commit(
      String user,
      Function<List<byte[]>, Map<String, String>> describe,
      List<byte[]> results,
      boolean overwrite,
      Fence fence) {
    this(
        user,
        describe,
        results,
        overwrite,
        null,
        fence,
        () -> {},
        Path.of(System.getProperty("java.io.tmpdir")));
  }

  /** A commit whose properties do not depend on its files. */
  public Commit(
      String user,
      Map<String, String> properties,
      List<byte[]> results,
      boolean overwrite,
      Fence fence) {
    this(user, files -> properties, results, overwrite, fence);
  }

  public Map<String, String> properties() {
    return describe.apply(results);
  }

  /** One of the properties, for a lake that has a field of its own for it. */
  public @Nullable Long watermark() {
    return LakeSnapshot.watermarkIn(properties());
  }

  /** The condition under which a commit may land. */
  @FunctionalInterface
  public interface Fence {
    /**
     * Must be called for every attempt, the lake library's own retries included, with the history
     * of exactly the snapshot that the attempt would become the child of.
     *
     * @throws CommitRefusedException if the commit must not land there
     */
    void check(Iterable<LakeSnapshot> history);
  }
}
