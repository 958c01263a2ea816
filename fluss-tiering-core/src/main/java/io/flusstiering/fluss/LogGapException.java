package io.flusstiering.fluss;

import java.io.IOException;

/** A log does not hold the offset that was asked for. */
final class LogGapException extends IOException {
  private static final long serialVersionUID = 1L;
}
