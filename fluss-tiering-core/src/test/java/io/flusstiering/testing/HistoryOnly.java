package io.flusstiering.testing;

import io.flusstiering.lake.Ancestry;
import io.flusstiering.lake.LakeSnapshot;
import io.flusstiering.lake.LakeTable;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lake tables that are nothing but their snapshots. */
public final class HistoryOnly {
  private HistoryOnly() {}

  /** Numbered from 1, each the child of the one before. */
  public static LakeSnapshot snapshot(long id, String user, Map<String, String> properties) {
    return new LakeSnapshot(id, id == 1 ? null : id - 1, user, true, properties);
  }

  public static LakeTable table(LakeSnapshot... newestFirst) {
    return tableThatKept(null, newestFirst);
  }

  public static LakeTable tableThatKept(
      @Nullable LakeSnapshot expired, LakeSnapshot... newestFirst) {
    return (LakeTable)
        Proxy.newProxyInstance(
            LakeTable.class.getClassLoader(),
            new Class<?>[] {LakeTable.class},
            (proxy, method, args) ->
                switch (method.getName()) {
                  case "history" -> List.of(newestFirst);
                  case "findAncestry" ->
                      args[0].equals(expired) ? Ancestry.CONFIRMED : Ancestry.UNKNOWN;
                  case "lastCommitOf" -> Optional.ofNullable(expired);
                  default -> throw new AssertionError(method);
                });
  }
}
