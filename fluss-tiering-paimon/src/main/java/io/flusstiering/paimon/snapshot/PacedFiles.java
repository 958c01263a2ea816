package io.flusstiering.paimon.snapshot;

import io.flusstiering.lake.TableUpkeep;
import io.flusstiering.paimon.store.Tables;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.paimon.fs.FileIO;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.PositionOutputStream;
import org.apache.paimon.fs.PositionOutputStreamWrapper;
import org.apache.paimon.table.FileStoreTable;
import org.jspecify.annotations.Nullable;

/**
 * Paimon's rewriters run to their end with no call back, but for their files. So they give way
 * whenever they open one or write a row group.
 */
record PacedFiles(FileIO files, TableUpkeep.Pace pace) implements InvocationHandler {

  static FileStoreTable of(FileStoreTable table, TableUpkeep.Pace pace) {
    Object paced =
        Proxy.newProxyInstance(
            FileIO.class.getClassLoader(),
            new Class<?>[] {FileIO.class},
            new PacedFiles(table.fileIO(), pace));
    return Tables.withFileIo(table, (FileIO) paced);
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    // Manifests are read on threads that rounds use too, and those must never sleep.
    boolean ofRows =
        method.getName().startsWith("new")
            && arguments[0] instanceof Path path
            && path.getParent().getName().startsWith("bucket-");
    if (ofRows) {
      pace.giveWay();
    }
    try {
      Object result = method.invoke(files, arguments);
      return ofRows && result instanceof PositionOutputStream out ? paced(out) : result;
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private PositionOutputStream paced(PositionOutputStream stream) {
    return new PositionOutputStreamWrapper(stream) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        pace.giveWay();
        super.write(bytes, offset, length);
      }
    };
  }
}
