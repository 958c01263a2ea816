package io.flusstiering.upkeep;

import io.flusstiering.lake.CommitRefusedException;
import io.flusstiering.lake.FileStamp;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.options.JobOptions;
import io.flusstiering.options.UpkeepOptions;
import io.flusstiering.round.Target;
import io.flusstiering.round.UpkeepCounts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pass of upkeep over one table. A chore that fails keeps no other from being done. */
final class Chores {
  private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

  /**
   * What a pass is to do.
   *
   * @param ofFluss the Fluss table's switches, or null where the lake table decides
   * @param committed our newest snapshot
   * @param kept other snapshots that expiry must spare, with all after them
   * @param lastTime when the pass before began
   */
  record Order(
      Target target,
      TableUpkeep.@Nullable Policy ofFluss,
      long committed,
      Set<Long> kept,
      TableUpkeep.Effort effort,
      boolean cleans,
      Instant lastTime) {}

  @FunctionalInterface
  private interface Chore {
    UpkeepCounts on(LakeTable table, TableUpkeep upkeep) throws IOException;
  }

  private final JobOptions options;
  private final Upkeep.Tables tables;
  private final Path tempDirectory;
  private final Function<Throwable, String> describe;
  private volatile boolean stopped;

  Chores(
      JobOptions options,
      Upkeep.Tables tables,
      Function<Throwable, String> describe,
      Path tempDirectory) {
    this.options = options;
    this.tables = tables;
    this.tempDirectory = tempDirectory;
    this.describe = describe;
  }

  UpkeepCounts run(Order order, TableUpkeep.Pace pace) {
    // A table whose switches are off costs nothing between its cleanups: it is not even loaded.
    TableUpkeep.Policy atMost = policy(order, () -> new TableUpkeep.Policy(true, true));
    UpkeepCounts done = UpkeepCounts.NONE;
    if (atMost.compacts()) {
      done = attempt("Compaction", order, (table, upkeep) -> compact(order, upkeep, pace));
    }
    if (atMost.expires()) {
      done = done.plus(attempt("Expiry", order, (table, upkeep) -> expire(order, table, upkeep)));
    }
    if (order.cleans()) {
      done = done.plus(attempt("Cleanup", order, (table, upkeep) -> clean(order, table, upkeep)));
    }
    return done;
  }

  /** Begins no more chores. An interrupt would not do, as the lakes' libraries swallow it. */
  void stop() {
    stopped = true;
  }

  private UpkeepCounts attempt(String name, Order order, Chore chore) {
    try {
      Optional<LakeTable> table = stopped ? Optional.empty() : load(order);
      Optional<TableUpkeep> upkeep = table.flatMap(LakeTable::upkeep);
      return upkeep.isEmpty() ? UpkeepCounts.NONE : chore.on(table.orElseThrow(), upkeep.get());
    } catch (CommitRefusedException e) {
      LOG.info("{} of {} has given way: {}", name, order.target().title(), describe.apply(e));
      return UpkeepCounts.NONE;
    } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError e) {
      if (stopped) {
        return UpkeepCounts.NONE;
      }
      String reason =
          "%s of %s has failed: %s".formatted(name, order.target().title(), describe.apply(e));
      LOG.warn("{}", reason);
      return new UpkeepCounts(0, 0, 0, 1, reason);
    }
  }

  private UpkeepCounts compact(Order order, TableUpkeep upkeep, TableUpkeep.Pace pace)
      throws IOException {
    long start = System.nanoTime();
    boolean done =
        policy(order, upkeep::defaults).compacts()
            && upkeep.compact(order.effort(), tempDirectory, pace);
    if (done) {
      LOG.info(
          "Compacted {} in {} ms", order.target().title(), (System.nanoTime() - start) / 1_000_000);
    }
    return new UpkeepCounts(done ? 1 : 0, 0, 0, 0, "");
  }

  private UpkeepCounts expire(Order order, LakeTable table, TableUpkeep upkeep) throws IOException {
    if (!policy(order, upkeep::defaults).expires()) {
      return UpkeepCounts.NONE;
    }
    Set<Long> unseen = new HashSet<>(order.kept());
    unseen.add(order.committed());
    long oldest = order.committed();
    for (LakeSnapshot snapshot : table.history()) {
      if (snapshot.id() == order.committed() && !table.showsAllRows(snapshot)) {
        // Readers, Fluss among them, still go by an older snapshot.
        return UpkeepCounts.NONE;
      }
      if (unseen.remove(snapshot.id())) {
        oldest = snapshot.id();
      }
      if (unseen.isEmpty()) {
        break;
      }
    }
    // Without our own snapshot it is not known what a job that has taken over needs.
    return unseen.contains(order.committed())
        ? UpkeepCounts.NONE
        : new UpkeepCounts(0, upkeep.expire(oldest, order.lastTime()), 0, 0, "");
  }

  /**
   * The order matters. The history is read after the listing, so it knows every stamp's snapshot.
   * References are read last, when the spent files can gain no more.
   */
  private UpkeepCounts clean(Order order, LakeTable table, TableUpkeep upkeep) throws IOException {
    Map<String, FileStamp> files = upkeep.stampedFiles();
    LakeTable now = load(order).orElse(null);
    if (files.isEmpty() || now == null || !now.id().equals(table.id())) {
      return UpkeepCounts.NONE;
    }
    Predicate<FileStamp> isSpent = FileStamp.spentIn(now.history());
    List<String> spent =
        files.entrySet().stream()
            .filter(file -> isSpent.test(file.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    Set<String> dead = upkeep.unreferenced(spent);
    for (String location : dead) {
      upkeep.delete(location);
    }
    if (!dead.isEmpty()) {
      LOG.info(
          "Removed {} files that dead rounds had left in {}", dead.size(), order.target().title());
    }
    return new UpkeepCounts(0, 0, dead.size(), 0, "");
  }

  /** As in the stock job, a flag of the service adds to a table's switch and never overrules it. */
  private TableUpkeep.Policy policy(Order order, Supplier<TableUpkeep.Policy> defaults) {
    Optional<Boolean> compacts = options.find(UpkeepOptions.AUTO_COMPACTION);
    Optional<Boolean> expires = options.find(UpkeepOptions.AUTO_EXPIRE);
    TableUpkeep.Policy ofFluss = order.ofFluss();
    if (ofFluss != null) {
      return new TableUpkeep.Policy(
          ofFluss.compacts() || compacts.orElse(false), ofFluss.expires() || expires.orElse(false));
    }
    TableUpkeep.Policy ofLake = defaults.get();
    return new TableUpkeep.Policy(
        compacts.orElse(ofLake.compacts()), expires.orElse(ofLake.expires()));
  }

  private Optional<LakeTable> load(Order order) throws IOException {
    Target target = order.target();
    Optional<LakeTable> table = tables.find(target.database(), target.name());
    boolean replaced =
        table.isPresent() && target.draft() == null && !table.get().id().equals(target.tableId());
    return replaced ? Optional.empty() : table;
  }
}
