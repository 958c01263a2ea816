package io.flusstiering.isolation;

import io.flusstiering.options.JobOptions;
import io.flusstiering.options.Options;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Run;
import io.flusstiering.round.SinkEngine;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.SinkInspector;
import io.flusstiering.round.StatusReader;
import io.flusstiering.round.Tagger;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.flink.util.TemporaryClassLoaderContext;

/** Makes engines inside their bundle's class loader. They connect on first use. */
public final class Engines {
  private Engines() {}

  public static Engine create(JobOptions options, Run run, Path tempDirectory) {
    return make(Engine.class, options, factory -> factory.engine(options, run, tempDirectory));
  }

  /** For checks and inspections, which commit nothing. */
  public static Engine outsideJob(JobOptions options) {
    String temp =
        options
            .findList(Options.TEMP_DIRECTORIES)
            .flatMap(directories -> directories.stream().findFirst())
            .orElse(System.getProperty("java.io.tmpdir"));
    return create(options, new Run("", "", 0), Path.of(temp));
  }

  public static SinkEngine forSink(
      JobOptions options, Run run, Path tempDirectory, SinkInput input) {
    return make(
        SinkEngine.class,
        options,
        factory -> factory.sinkEngine(options, run, tempDirectory, input));
  }

  public static SinkInspector createSinkInspector(JobOptions options) {
    return make(SinkInspector.class, options, factory -> factory.createSinkInspector(options));
  }

  public static StatusReader createStatusReader(JobOptions options) {
    return options.isSink() ? createSinkInspector(options) : outsideJob(options);
  }

  public static Tagger forTags(JobOptions options) {
    return make(Tagger.class, options, factory -> factory.tagger(options));
  }

  /** The libraries look for their plugins through the calling thread, so each call sets it up. */
  @SuppressWarnings("try") // The context is a resource only to be closed.
  private static <T extends AutoCloseable> T make(
      Class<T> api, JobOptions options, Function<EngineFactory, T> maker) {
    LoadedBundle bundle = LoadedBundle.acquire(options.format());
    T engine = maker.apply(bundle.factory);
    AtomicBoolean closed = new AtomicBoolean();
    InvocationHandler inBundle =
        (proxy, method, arguments) -> {
          try (var context = TemporaryClassLoaderContext.of(bundle.loader)) {
            return method.invoke(engine, arguments);
          } catch (InvocationTargetException e) {
            throw e.getTargetException();
          } finally {
            if (method.getName().equals("close") && !closed.getAndSet(true)) {
              bundle.release();
            }
          }
        };
    return api.cast(Proxy.newProxyInstance(api.getClassLoader(), new Class<?>[] {api}, inBundle));
  }
}
