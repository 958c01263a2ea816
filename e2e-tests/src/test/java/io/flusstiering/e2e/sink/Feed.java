package io.flusstiering.e2e.sink;

import io.flusstiering.e2e.harness.TestTable;
import io.flusstiering.playground.Await;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.checkpoint.ListCheckpointed;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;

/** A log that a test appends to, and that a job in this JVM reads exactly once. */
@SuppressWarnings("deprecation") // The old source API is the one that fits on a page.
final class Feed {
  static final List<String> COLUMNS = List.of("id", "a", "b");
  static final DataType TYPE =
      DataTypes.ROW(
          DataTypes.FIELD("id", DataTypes.BIGINT()),
          DataTypes.FIELD("a", DataTypes.STRING()),
          DataTypes.FIELD("b", DataTypes.STRING()));

  private static final Map<UUID, Feed> ALL = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();
  private final List<Object> log = new CopyOnWriteArrayList<>();
  private final AtomicBoolean failing = new AtomicBoolean();
  private volatile int read = -1;
  private volatile boolean ended;

  Feed() {
    ALL.put(id, this);
  }

  /** What a table holds after the rows from 0 up to this id. */
  static List<List<Object>> inserted(long to) {
    return LongStream.range(0, to).mapToObj(id -> List.<Object>of(id, "a" + id, "b")).toList();
  }

  static RowData row(RowKind kind, Long id, String a, String b) {
    return GenericRowData.ofKind(kind, id, StringData.fromString(a), StringData.fromString(b));
  }

  Feed insert(long from, long to) {
    log.addAll(
        LongStream.range(from, to).mapToObj(id -> row(RowKind.INSERT, id, "a" + id, "b")).toList());
    return this;
  }

  Feed add(RowKind kind, Long key, String a, String b) {
    log.add(row(kind, key, a, b));
    return this;
  }

  Feed watermark(long millis) {
    log.add(new Watermark(millis));
    return this;
  }

  Feed end() {
    ended = true;
    return this;
  }

  /** Fails the job once, and returns when it has. */
  void fail() {
    failing.set(true);
    Await.until(() -> !failing.get() && read < 0, TestTable.PATIENCE, () -> "the failure");
  }

  boolean isRead() {
    return read == log.size();
  }

  DataStream<RowData> source(StreamExecutionEnvironment env) {
    return env.addSource(new Reader(id), InternalTypeInfo.<RowData>of(TYPE.getLogicalType()))
        .uid("feed");
  }

  private static final class Reader implements SourceFunction<RowData>, ListCheckpointed<Integer> {
    private static final long serialVersionUID = 1L;

    private final UUID id;
    private volatile boolean cancelled;
    private int next;

    Reader(UUID id) {
      this.id = id;
    }

    @Override
    public void run(SourceContext<RowData> out) throws InterruptedException {
      Feed feed = ALL.get(id);
      try {
        while (!cancelled && !(feed.ended && next == feed.log.size())) {
          if (feed.failing.getAndSet(false)) {
            throw new IllegalStateException("The source breaks down");
          }
          feed.read = next;
          if (next == feed.log.size()) {
            Thread.sleep(5);
            continue;
          }
          synchronized (out.getCheckpointLock()) {
            Object entry = feed.log.get(next++);
            if (entry instanceof Watermark mark) {
              out.emitWatermark(mark);
            } else {
              out.collect((RowData) entry);
            }
          }
        }
      } finally {
        feed.read = -1;
      }
    }

    @Override
    public void cancel() {
      cancelled = true;
    }

    @Override
    public List<Integer> snapshotState(long checkpointId, long timestamp) {
      return List.of(next);
    }

    @Override
    public void restoreState(List<Integer> state) {
      next = state.get(0);
    }
  }
}
