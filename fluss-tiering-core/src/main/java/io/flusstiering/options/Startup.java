package io.flusstiering.options;

import io.flusstiering.round.TieringException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;

/** Where a mirror starts in a table that its target has had nothing from. */
public sealed interface Startup {

  /** All that Fluss holds. */
  record Earliest() implements Startup {}

  /** Only what is written from now on. */
  record Latest() implements Startup {}

  /** What Fluss took at or after a time. */
  record At(Instant time) implements Startup {}

  static Startup parse(String text) {
    String word = text.strip().toUpperCase(Locale.ROOT);
    if (word.equals("EARLIEST")) {
      return new Earliest();
    }
    if (word.equals("LATEST")) {
      return new Latest();
    }
    // Fewer digits could be seconds, or a date without its dashes.
    if (word.matches("\\d{12,14}")) {
      return new At(Instant.ofEpochMilli(Long.parseLong(word)));
    }
    try {
      String iso =
          word.replaceFirst(" +", "T")
              .replace(" ", "")
              .replaceFirst("([+-]\\d\\d)(\\d\\d)$", "$1:$2");
      return new At(OffsetDateTime.parse(iso.replaceFirst("UTC$", "Z")).toInstant());
    } catch (DateTimeParseException e) {
      throw TieringException.permanent(
          ("Option 'startup' is '%s'. Give earliest, latest, milliseconds since 1970, or a time"
                  + " with its zone, such as 2027-01-31T08:00:00Z or 2027-01-31 09:00+01:00.")
              .formatted(text));
    }
  }
}
