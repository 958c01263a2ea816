package io.flusstiering.engine;

import io.flusstiering.engine.sink.DefaultSinkInspector;
import io.flusstiering.engine.targets.LakeFactories;
import io.flusstiering.isolation.EngineFactory;
import io.flusstiering.lake.LakeTieringFactory;
import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Run;
import io.flusstiering.round.SinkEngine;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.SinkInspector;
import io.flusstiering.round.Tagger;
import java.nio.file.Path;

/** The one class of a bundle that is loaded by its name. */
public final class BundledEngines implements EngineFactory {
  @Override
  public Engine engine(JobOptions options, Run run, Path tempDirectory) {
    return new TieringEngine(options, run, tempDirectory);
  }

  @Override
  public SinkEngine sinkEngine(JobOptions options, Run run, Path tempDirectory, SinkInput input) {
    return new LakeSinkEngine(options, run, tempDirectory, input);
  }

  @Override
  public SinkInspector createSinkInspector(JobOptions options) {
    return new DefaultSinkInspector(options);
  }

  @Override
  public Tagger tagger(JobOptions options) {
    return new LakeTagger(options);
  }

  @Override
  public void unload() {
    LakeFactories.used().forEach(LakeTieringFactory::unload);
  }
}
