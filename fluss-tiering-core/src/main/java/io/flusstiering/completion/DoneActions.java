package io.flusstiering.completion;

import io.flusstiering.lake.LakePartitions;
import io.flusstiering.lake.PartitionDoneAction;
import io.flusstiering.options.CompletionOptions;
import io.flusstiering.options.CompletionSettings;
import io.flusstiering.round.TieringException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finds the mark-done actions that a table's settings name. */
final class DoneActions {
  private DoneActions() {}

  /** Reaches out to nothing, and so also serves to check the settings. */
  static List<PartitionDoneAction> of(CompletionSettings settings, LakePartitions partitions) {
    return settings.actions().stream()
        .map(
            name ->
                (name.equals("custom") ? custom(settings) : Optional.<PartitionDoneAction>empty())
                    .or(() -> partitions.action(name, settings.values()))
                    .orElseThrow(() -> missing(name, settings)))
        .toList();
  }

  /** Empty if the class is not written against our interface. It may be against the lake's. */
  private static Optional<PartitionDoneAction> custom(CompletionSettings settings) {
    String name = settings.text(CompletionOptions.CUSTOM_CLASS).orElseThrow();
    try {
      Class<?> type = Class.forName(name, false, Thread.currentThread().getContextClassLoader());
      if (!PartitionDoneAction.class.isAssignableFrom(type)) {
        return Optional.empty();
      }
      var constructor = type.asSubclass(PartitionDoneAction.class).getConstructor();
      return Optional.of(
          done -> {
            try {
              constructor.newInstance().markDone(done);
            } catch (ReflectiveOperationException e) {
              throw new IOException("Cannot make a " + name, e);
            }
          });
    } catch (ClassNotFoundException | NoSuchMethodException | LinkageError e) {
      throw TieringException.permanent(
          "Option '%s' is '%s', but there is no such class with a public constructor without arguments. Put its jar in Flink's lib."
              .formatted(CompletionOptions.CUSTOM_CLASS.key(), name));
    }
  }

  private static TieringException missing(String action, CompletionSettings settings) {
    return TieringException.permanent(
        action.equals("custom")
            ? "Option '%s' is '%s'. Name a class that implements %s."
                .formatted(
                    CompletionOptions.CUSTOM_CLASS.key(),
                    settings.text(CompletionOptions.CUSTOM_CLASS).orElse(""),
                    PartitionDoneAction.class.getName())
            : "Option '%s' has '%s', which this lake does not offer. Choose another action."
                .formatted(CompletionOptions.ACTIONS.key(), action));
  }
}
