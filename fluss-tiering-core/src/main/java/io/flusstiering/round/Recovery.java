package io.flusstiering.round;

/** The commands that messages name, so that a user can end a pause. */
public final class Recovery {
  private Recovery() {}

  public static String getCommand(SourceTable table) {
    return "resync --tables " + table;
  }

  /** The failure that pauses {@code table} because its progress cannot be trusted. */
  public static TieringException pause(SourceTable table, String cause) {
    return TieringException.permanent(
        "%s Run '%s' with the job's flags to rebuild the lake table from Fluss, or add --accept-gap to keep its rows and go on."
            .formatted(cause, getCommand(table)));
  }
}
