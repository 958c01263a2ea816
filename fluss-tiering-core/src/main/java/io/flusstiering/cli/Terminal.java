package io.flusstiering.cli;

/** Where the output goes. */
final class Terminal {
  private Terminal() {}

  @SuppressWarnings("SystemConsoleNull") // On Java 17, null is how no terminal shows.
  static boolean isPresent() {
    return System.console() != null;
  }
}
