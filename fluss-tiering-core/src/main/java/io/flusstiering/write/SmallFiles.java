package io.flusstiering.write;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Picks the files of one bucket that are worth merging. A file is taken only with at least as many
 * newer rows, so a row is rewritten about log n times in n rounds. The lakes' own planners take all
 * small files each time, which suits a daily job and would here rewrite a row n/8 times.
 *
 * @param targetBytes the size that files should have. One of half that size is left alone.
 */
public record SmallFiles<F>(ToLongFunction<F> rows, ToLongFunction<F> bytes, long targetBytes) {

  /** Fewer files are not worth a commit. */
  public static final int USUAL_RUN = 6;

  /**
   * Groups of neighbours, each to become one file, so that rows stay in order.
   *
   * @param files oldest first
   * @param shortestRun how many files must be ready before any are merged
   */
  public List<List<F>> pick(List<F> files, int shortestRun) {
    List<List<F>> groups = new ArrayList<>();
    int from = 0;
    for (int to = 0; to <= files.size(); to++) {
      if (to == files.size() || bytes.applyAsLong(files.get(to)) >= targetBytes / 2) {
        List<F> run = newestRun(files.subList(from, to));
        if (run.size() >= shortestRun) {
          groups.addAll(pack(run));
        }
        from = to + 1;
      }
    }
    return groups;
  }

  /** Takes all files, however uneven, as far as neighbours fit into one. */
  public List<List<F>> pack(List<F> files) {
    List<List<F>> groups = new ArrayList<>();
    List<F> group = new ArrayList<>();
    long size = 0;
    for (F file : files) {
      if (groups.isEmpty() || size + bytes.applyAsLong(file) > targetBytes) {
        group = new ArrayList<>();
        groups.add(group);
        size = 0;
      }
      group.add(file);
      size += bytes.applyAsLong(file);
    }
    groups.removeIf(each -> each.size() < 2);
    return groups;
  }

  /** The longest tail whose oldest file has no more rows than the rest together. */
  private List<F> newestRun(List<F> files) {
    int start = files.size();
    long newer = 0;
    for (int i = files.size() - 1; i >= 0; i--) {
      long own = rows.applyAsLong(files.get(i));
      if (own <= newer) {
        start = i;
      }
      newer += own;
    }
    return files.subList(start, files.size());
  }
}
