package io.flusstiering.completion;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.zone.ZoneOffsetTransition;

/** Hours and days as a wall clock shows them, which skips and repeats some. */
final class LocalTimes {
  private LocalTimes() {}

  /** The moment from which the zone's clocks never again show a time before this one. */
  static long reached(LocalDateTime end, ZoneId zone) {
    LocalDateTime last = end.minusNanos(1_000_000);
    ZoneOffsetTransition change = zone.getRules().getTransition(last);
    return change != null && change.isGap()
        ? change.getInstant().toEpochMilli()
        : last.atZone(zone).withLaterOffsetAtOverlap().toInstant().toEpochMilli() + 1;
  }

  /** The start of what was parsed, which may be as coarse as a year. */
  static LocalDateTime start(TemporalAccessor parsed) {
    return LocalDateTime.of(
        parsed.get(ChronoField.YEAR),
        field(parsed, ChronoField.MONTH_OF_YEAR, 1),
        field(parsed, ChronoField.DAY_OF_MONTH, 1),
        field(parsed, ChronoField.HOUR_OF_DAY, 0),
        field(parsed, ChronoField.MINUTE_OF_HOUR, 0),
        field(parsed, ChronoField.SECOND_OF_MINUTE, 0));
  }

  private static int field(TemporalAccessor parsed, ChronoField field, int least) {
    return parsed.isSupported(field) ? parsed.get(field) : least;
  }
}
