package io.flusstiering.cli;

import io.flusstiering.round.TieringException;
import java.util.List;

/** Every command. */
final class Commands {
  private Commands() {}

  static final List<Command> ALL =
      List.of(
          JobCommand.SERVICE,
          JobCommand.MIRROR,
          new StatusCommand(),
          new VerifyCommand(),
          new ResyncCommand(),
          new TagCommand());

  static Command named(String word) {
    return ALL.stream()
        .filter(command -> command.name().equalsIgnoreCase(word))
        .findFirst()
        .orElseThrow(
            () ->
                TieringException.permanent(
                    "Unknown command '%s'. Give one of %s, or only flags for the service."
                        .formatted(word, ALL.stream().skip(1).map(Command::name).toList())));
  }
}
