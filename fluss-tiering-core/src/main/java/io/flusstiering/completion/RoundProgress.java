package io.flusstiering.completion;

import io.flusstiering.options.CompletionOptions;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.round.Outlook;
import io.flusstiering.round.Round;
import io.flusstiering.round.Written;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/** How far a round takes a Fluss table. */
public final class RoundProgress implements Progress {
  private final Outlook outlook;
  private final SupplierWithException<Map<String, String>, IOException> offsets;
  private final Backlog backlog;
  private final boolean last;
  private final Runnable alive;
  private final CompletionSettings settings;
  private final BucketClocks clocks;

  /** The offsets are recorded, and their properties made, only if a snapshot is. */
  public RoundProgress(
      Round round,
      List<Written> written,
      SupplierWithException<Map<String, String>, IOException> offsets,
      Backlog backlog,
      boolean last,
      Runnable alive) {
    this.alive = alive;
    this.offsets = offsets;
    this.backlog = backlog;
    this.last = last;
    outlook = round.outlook();
    settings = new CompletionSettings(outlook.settings());
    clocks =
        BucketClocks.read(round.properties())
            .after(
                written, outlook, settings.duration(CompletionOptions.IDLE_TIMEOUT).orElseThrow());
  }

  @Override
  public Occasion occasion() {
    return last ? Occasion.END : outlook.idle() ? Occasion.IDLE : Occasion.COMMIT;
  }

  @Override
  public @Nullable Long watermark() {
    return clocks.watermark(outlook, settings.duration(CompletionOptions.DELAY).orElseThrow());
  }

  @Override
  public void alive() {
    alive.run();
  }

  @Override
  public long asOfMillis() {
    return outlook.asOfMillis();
  }

  @Override
  public boolean holdsBack(List<String> keys, Map<String, String> values) throws IOException {
    return backlog.holdsRowsFor(keys, values);
  }

  @Override
  public Optional<CompletionSettings> settings() {
    return Optional.of(settings);
  }

  @Override
  public Map<String, String> properties() throws IOException {
    Map<String, String> properties = new HashMap<>(offsets.get());
    if (outlook.timeColumn() != null) {
      properties.put(BucketClocks.PROPERTY, clocks.format());
    }
    return properties;
  }
}
