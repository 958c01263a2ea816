package io.flusstiering.sql;

import io.flusstiering.CreatedTag;
import io.flusstiering.Tags;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.round.TieringException;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code create_tag_from_watermark}, with the arguments and the result of Paimon's. */
public final class CreateTagProcedure implements Procedure {
  private final Tags tags;

  CreateTagProcedure(Tags tags) {
    this.tags = tags;
  }

  @SuppressWarnings("deprecation") // Flink 1.20 has no other way to declare optional arguments.
  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "tag", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "watermark", type = @DataTypeHint("BIGINT")),
        @ArgumentHint(name = "time_retained", type = @DataTypeHint("STRING"), isOptional = true)
      },
      output =
          @DataTypeHint(
              "ROW<tagName STRING, snapshot BIGINT, commit_time BIGINT, `watermark` STRING>"))
  public Row[] call(
      ProcedureContext context,
      @Nullable String table,
      @Nullable String tag,
      @Nullable Long watermark,
      @Nullable String timeRetained) {
    if (table == null || tag == null || watermark == null) {
      throw TieringException.permanent("The table, the tag and the watermark must not be null.");
    }
    CreatedTag made =
        tags.createFromWatermark(
            table,
            tag,
            watermark,
            timeRetained == null || timeRetained.isBlank()
                ? null
                : CompletionSettings.parseDuration("time_retained", timeRetained));
    return new Row[] {
      Row.of(
          made.name(),
          made.snapshotId(),
          made.commitTime().toEpochMilli(),
          Long.toString(made.watermark()))
    };
  }
}
