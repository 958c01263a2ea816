package io.flusstiering.sql;

import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.regex.Pattern;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.DynamicTableFactory;

/**
 * Recognizes {@code CREATE [OR REPLACE] TABLE … AS}. Flink creates or replaces only its catalog
 * entry, and then plans a plain {@code INSERT INTO}, which would append to an existing lake table.
 * It has no API that tells a connector, so the evidence is indirect and is only ever used to reject
 * a statement.
 */
final class TableAsDetector {
  private static final Pattern PLANNER_FRAME =
      Pattern.compile(
          "org\\.apache\\.flink\\.table\\..*(TableAsConverter\\..*|\\.convertCreateTableAS|\\.getSupportsStagingDynamicTableSink)");
  private static final ThreadLocal<Boolean> IS_PENDING = new ThreadLocal<>();

  /**
   * The last declaration of each table that has been written, by the class loader of its SQL
   * session.
   */
  private static final Map<ClassLoader, Map<ObjectIdentifier, Declaration>> DECLARATIONS =
      new WeakHashMap<>();

  private record Declaration(WeakReference<Schema> schema, String schemaText, int optionsHash) {}

  private final boolean followsTableAsQuery;

  /**
   * Must be called by each new factory. Flink instantiates all factories whenever it resolves a
   * table: for the query's sources while it converts the statement, and next for the sink.
   */
  TableAsDetector() {
    followsTableAsQuery = IS_PENDING.get() != null;
    if (StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        PLANNER_FRAME
                            .matcher(frame.getClassName() + "." + frame.getMethodName())
                            .matches()))) {
      IS_PENDING.set(true);
    } else {
      IS_PENDING.remove();
    }
  }

  boolean isTableAs(DynamicTableFactory.Context context) {
    return !context.isTemporary() && (isRedeclared(context) || followsTableAsQuery);
  }

  /**
   * Whether the session has replaced the table by an equal one since it last wrote to it, as a
   * repeated {@code CREATE OR REPLACE} does. Only the built-in catalog keeps the identity of a
   * schema.
   */
  @SuppressWarnings("ReferenceEquality") // Identity tells two equal declarations apart.
  private static boolean isRedeclared(DynamicTableFactory.Context context) {
    ObjectIdentifier name = context.getObjectIdentifier();
    if (!name.getCatalogName()
        .equals(context.getConfiguration().get(TableConfigOptions.TABLE_CATALOG_NAME))) {
      return false;
    }
    ResolvedCatalogTable table = context.getCatalogTable();
    Schema schema = table.getUnresolvedSchema();
    Declaration current =
        new Declaration(
            new WeakReference<>(schema), schema.toString(), table.getOptions().hashCode());
    Declaration previous;
    synchronized (DECLARATIONS) {
      previous =
          DECLARATIONS
              .computeIfAbsent(context.getClassLoader(), session -> new HashMap<>())
              .put(name, current);
    }
    return previous != null
        && previous.schema().get() != schema
        && previous.schemaText().equals(current.schemaText())
        && previous.optionsHash() == current.optionsHash();
  }
}
