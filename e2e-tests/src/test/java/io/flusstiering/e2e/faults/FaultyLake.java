package io.flusstiering.e2e.faults;

import io.flusstiering.iceberg.IcebergTieringFactory;
import io.flusstiering.lake.Lake;
import io.flusstiering.lake.LakeTable;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.lake.LakeWriter;
import io.flusstiering.lake.RecordBatchWriter;
import io.flusstiering.lake.TableAddress;
import io.flusstiering.paimon.PaimonTieringFactory;
import io.flusstiering.playground.FlussCluster;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Stands before a real lake on the tests' class path. Given {@link #options}, it runs into {@link
 * Trap}s; otherwise it hands out the real lake.
 */
public abstract class FaultyLake implements LakeTieringFactory {
  private static final String TRAPS = "traps";

  /** Paimon, with traps. */
  public static final class Paimon extends FaultyLake {
    public Paimon() {
      super(new PaimonTieringFactory());
    }
  }

  /** Iceberg, with traps. */
  public static final class Iceberg extends FaultyLake {
    public Iceberg() {
      super(new IcebergTieringFactory());
    }
  }

  private final LakeTieringFactory real;

  private FaultyLake(LakeTieringFactory real) {
    this.real = real;
  }

  /** The job options that turn traps on. */
  static Map<String, String> options(FlussCluster cluster) {
    return Map.of(
        "datalake." + cluster.lakeFormat() + "." + TRAPS, Trap.directory(cluster).toString());
  }

  @Override
  public String format() {
    return real.format();
  }

  @Override
  public Lake open(Map<String, String> options, Addressing addressing) throws IOException {
    Map<String, String> rest = new HashMap<>(options);
    String traps = rest.remove(TRAPS);
    Lake lake = real.open(rest, addressing);
    return traps == null ? lake : new Trapped(lake, Path.of(traps), "").as(Lake.class);
  }

  @Override
  public boolean supportsRecordBatchWrite(LakeTable table) {
    return real.supportsRecordBatchWrite(
        Proxy.isProxyClass(table.getClass())
            ? (LakeTable) ((Trapped) Proxy.getInvocationHandler(table)).real()
            : table);
  }

  @Override
  public boolean supportsPartitionMarkDone() {
    return real.supportsPartitionMarkDone();
  }

  @Override
  public boolean hasMergeEngines() {
    return real.hasMergeEngines();
  }

  /** A lake, one of its tables, or one of that table's writers. */
  private record Trapped(Object real, Path traps, String table) implements InvocationHandler {
    <T> T as(Class<T> type) {
      return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, this));
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] args) throws Throwable {
      switch (method.getName()) {
        case "newWriter" -> step(Trap.Point.NEW_WRITER);
        case "write" -> step(Trap.Point.WRITE);
        case "finish" -> step(Trap.Point.FINISH);
        case "commit" -> step(Trap.Point.BEFORE_COMMIT);
        default -> {}
      }
      Object result;
      try {
        result = method.invoke(real, args);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
      if (method.getName().equals("commit")) {
        step(Trap.Point.AFTER_COMMIT);
      }
      if (method.getName().equals("load") && args[0] instanceof TableAddress.InCatalog address) {
        return ((Optional<?>) result)
            .map(found -> new Trapped(found, traps, address.table()).as(LakeTable.class));
      }
      if (result instanceof LakeTable) {
        return new Trapped(result, traps, table).as(LakeTable.class);
      }
      if (result instanceof LakeWriter) {
        Trapped writer = new Trapped(result, traps, table);
        return result instanceof RecordBatchWriter
            ? writer.as(RecordBatchWriter.class)
            : writer.as(LakeWriter.class);
      }
      return result;
    }

    private void step(Trap.Point point) throws IOException {
      new Trap(traps, table, point).step();
    }
  }
}
