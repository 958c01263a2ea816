package io.flusstiering.paimon.store;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.paimon.shade.guava30.com.google.common.util.concurrent.ThreadFactoryBuilder;

/**
 * Requests that are sent before a thread makes them, so that a run of them takes one round trip.
 *
 * <p>A thread gets an early answer only if it makes exactly the expected calls, in order and at
 * once. Any other call drops the rest, so no answer is older than the thread's own last write.
 */
public final class Lookahead {
  private static final Duration FRESH = Duration.ofSeconds(1);
  private static final ThreadLocal<Queue<Expected>> EXPECTED =
      ThreadLocal.withInitial(ArrayDeque::new);
  private static final ExecutorService SENDERS =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("fluss-tiering-s3-%d").build());

  /** A read of an object, as a constant that is known by its identity. */
  @FunctionalInterface
  interface Read<T> {
    T of(S3Object object) throws IOException;
  }

  private record Expected(Read<?> read, S3Object object, Future<?> answer, long sentNanos) {
    boolean isFor(Read<?> asked, S3Object about) {
      return read.equals(asked)
          && object.equals(about)
          && System.nanoTime() - sentNanos < FRESH.toNanos();
    }
  }

  private Lookahead() {}

  /** Sends a read that this thread is expected to make after those expected already. */
  static void expect(Read<?> read, S3Object object) {
    Callable<?> request = () -> read.of(object);
    EXPECTED.get().add(new Expected(read, object, SENDERS.submit(request), System.nanoTime()));
  }

  /** Whether this is the read that is expected next. */
  static boolean expects(Read<?> read, S3Object object) {
    Expected next = EXPECTED.get().peek();
    return next != null && next.isFor(read, object);
  }

  public static void stop() {
    SENDERS.shutdown();
  }

  static void expectNothing() {
    EXPECTED.get().clear();
  }

  /** The early answer if there is one, or else a new one. */
  static <T> T read(Read<T> read, S3Object object) throws IOException {
    Optional<T> early = take(read, object);
    if (early.isPresent()) {
      return early.get();
    }
    expectNothing();
    return read.of(object);
  }

  @SuppressWarnings("unchecked") // The same read has made the answer.
  private static <T> Optional<T> take(Read<T> read, S3Object object) throws IOException {
    Expected next = EXPECTED.get().poll();
    try {
      return next != null && next.isFor(read, object)
          ? Optional.of((T) next.answer().get())
          : Optional.empty();
    } catch (ExecutionException wrongGuess) {
      return Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while reading " + object);
    }
  }
}
