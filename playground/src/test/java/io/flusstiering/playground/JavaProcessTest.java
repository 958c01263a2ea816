package io.flusstiering.playground;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JavaProcessTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  @TempDir Path dir;

  @Test
  void childDiesWithAKilledParent() {
    int port = Ports.free();
    try (JavaProcess parent = start(Parent.class, Integer.toString(port), dir.toString())) {
      parent.await("the child's port", TIMEOUT, () -> Loopback.isListening(port));
      parent.kill();
      Await.until(() -> !Loopback.isListening(port), TIMEOUT, () -> "the child to die");
      assertThat(Loopback.isListening(port)).isFalse();
    }
  }

  @Test
  void waitingOnAProcessThatFailedShowsItsOutput() {
    try (JavaProcess child = start(Listener.class, "not-a-port")) {
      assertThatThrownBy(() -> child.awaitOutput("never printed", TIMEOUT))
          .hasMessageContaining("Exited before")
          .hasMessageContaining("not-a-port");
      assertThat(child.awaitExit()).isEqualTo(1);
    }
  }

  private JavaProcess start(Class<?> main, String... args) {
    return builder(main).args(args).start(dir.resolve("process.log"));
  }

  private static JavaProcess.Builder builder(Class<?> main) {
    return JavaProcess.of(ClassPath.of(main), main.getName());
  }

  static final class Parent {
    public static void main(String[] args) {
      JavaProcess.of(ClassPath.of(Listener.class), Listener.class.getName())
          .args(args[0])
          .start(Path.of(args[1], "child.log"))
          .awaitExit();
    }
  }

  static final class Listener {
    public static void main(String[] args) throws Exception {
      int port = Integer.parseInt(args[0]);
      try (ServerSocket server = new ServerSocket(port, 0, InetAddress.getByName(Loopback.HOST))) {
        while (true) {
          server.accept().close();
        }
      }
    }
  }
}
