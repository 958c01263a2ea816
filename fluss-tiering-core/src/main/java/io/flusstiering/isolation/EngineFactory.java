package io.flusstiering.isolation;

import io.flusstiering.options.JobOptions;
import io.flusstiering.round.Engine;
import io.flusstiering.round.Run;
import io.flusstiering.round.SinkEngine;
import io.flusstiering.round.SinkInput;
import io.flusstiering.round.SinkInspector;
import io.flusstiering.round.Tagger;
import java.nio.file.Path;

/** The way into a bundle's class loader. What it makes connects on first use. */
public interface EngineFactory {
  Engine engine(JobOptions options, Run run, Path tempDirectory);

  SinkEngine sinkEngine(JobOptions options, Run run, Path tempDirectory, SinkInput input);

  SinkInspector createSinkInspector(JobOptions options);

  Tagger tagger(JobOptions options);

  /** Ends what would keep the class loader alive. Nothing of that loader is used afterwards. */
  void unload();
}
