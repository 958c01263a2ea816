package io.flusstiering.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  @Test
  void selectsCasesLakesAndJobs() {
    Options options = Options.parse("big-bucket", "--lake", "iceberg", "log", "--only", "ours");

    assertThat(options.cases()).containsExactly(Case.BIG_BUCKET, Case.LOG);
    assertThat(options.lakes()).containsExactly("iceberg");
    assertThat(options.jobs()).containsExactly(Job.OURS);
  }

  @ParameterizedTest
  @CsvSource({
    "--scale 0, --scale takes a number above 0",
    "--lake hudi, --lake takes one of",
    "--runs, --runs needs a value",
    "logs, no case or option 'logs'"
  })
  void namesWhatIsWrong(String commandLine, String message) {
    assertThatThrownBy(() -> Options.parse(commandLine.split(" "))).hasMessageContaining(message);
  }
}
