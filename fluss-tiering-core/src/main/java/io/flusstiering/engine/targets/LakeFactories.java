package io.flusstiering.engine.targets;

import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.round.TieringException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the lakes of this class loader. */
public final class LakeFactories {
  private static final Map<String, LakeTieringFactory> USED = new ConcurrentHashMap<>();

  private LakeFactories() {}

  public static LakeTieringFactory of(String format) {
    return USED.computeIfAbsent(format, LakeFactories::find);
  }

  public static Collection<LakeTieringFactory> used() {
    return USED.values();
  }

  private static LakeTieringFactory find(String format) {
    List<LakeTieringFactory> all =
        ServiceLoader.load(LakeTieringFactory.class, LakeFactories.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .toList();
    return all.stream()
        .filter(factory -> factory.format().equals(format))
        .findFirst()
        .orElseThrow(
            () ->
                TieringException.permanent(
                    ("Option 'datalake.format' is '%s', but the class path has only %s. Correct"
                            + " it, or add the bundle jar of fluss-tiering-%1$s.")
                        .formatted(
                            format,
                            all.stream().map(LakeTieringFactory::format).distinct().toList())));
  }
}
