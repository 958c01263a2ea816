package io.flusstiering.playground;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PortsTest {
  private static final int SEVERAL_BLOCKS = 250;

  @Test
  void twoJvmsNeverGetTheSamePort(@TempDir Path dir) {
    List<Integer> ours = take();
    try (JavaProcess other =
        JavaProcess.of(ClassPath.of(OtherJvm.class), OtherJvm.class.getName())
            .start(dir.resolve("ports"))) {
      List<Integer> theirs =
          other.awaitSuccess(Duration.ofMinutes(1)).lines().map(Integer::valueOf).toList();

      assertThat(ours).doesNotHaveDuplicates();
      assertThat(theirs).hasSize(SEVERAL_BLOCKS).doesNotContainAnyElementsOf(ours);
    }
  }

  private static List<Integer> take() {
    return Stream.generate(Ports::free).limit(SEVERAL_BLOCKS).toList();
  }

  static final class OtherJvm {
    public static void main(String[] args) {
      take().forEach(System.out::println);
    }
  }
}
