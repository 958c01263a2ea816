package io.flusstiering.paimon.store;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.paimon.fs.PositionOutputStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * Writes an object, which appears when the stream is closed. A large one goes up in parts while the
 * writer carries on. Parts wait on the local disk, so that many open files cost no heap.
 */
final class S3Upload extends PositionOutputStream {
  private static final long PART_BYTES = 8 << 20;

  /** A whole row group, which comes all at once. */
  private static final int PARTS_UNDER_WAY = 16;

  private final S3Object object;
  private final boolean ifAbsent;
  private final List<FutureTask<CompletedPart>> parts = new ArrayList<>();
  private final FutureTask<String> upload;
  private @Nullable Spool spool;
  private long position;
  private long partStart;

  private record Spool(Path file, OutputStream out) {
    static Spool create() throws IOException {
      Path file = Files.createTempFile("fluss-tiering-s3-", ".part");
      return new Spool(file, new BufferedOutputStream(Files.newOutputStream(file)));
    }

    RequestBody finish() throws IOException {
      out.close();
      return RequestBody.fromFile(file);
    }
  }

  S3Upload(S3Object object, boolean ifAbsent) throws IOException {
    this.object = object;
    this.ifAbsent = ifAbsent;
    upload = new FutureTask<>(object::beginUpload);
    spool = Spool.create();
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    room().write(value);
    position++;
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    write(bytes, 0, bytes.length);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    // Some stores want all parts but the last to be of one size.
    for (int done = 0; done < length; ) {
      OutputStream out = room();
      int step = (int) Math.min(length - done, partStart + PART_BYTES - position);
      out.write(bytes, offset + done, step);
      position += step;
      done += step;
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() throws IOException {
    Spool last = spool;
    spool = null;
    if (last == null) {
      return;
    }
    if (parts.isEmpty()) {
      try {
        object.put(last.finish(), ifAbsent);
        if (SmallManifests.takes(object, position)) {
          SmallManifests.keep(object, Files.readAllBytes(last.file()));
        }
      } finally {
        Files.delete(last.file());
      }
    } else {
      send(last);
      complete();
    }
  }

  private OutputStream room() throws IOException {
    if (spool == null) {
      throw new IOException(object + " is closed");
    }
    if (position - partStart == PART_BYTES) {
      if (parts.size() >= PARTS_UNDER_WAY) {
        await(parts.get(parts.size() - PARTS_UNDER_WAY));
      }
      Spool full = spool;
      spool = Spool.create();
      partStart = position;
      send(full);
    }
    return spool.out();
  }

  private void send(Spool full) {
    int number = parts.size() + 1;
    FutureTask<CompletedPart> part =
        new FutureTask<>(
            () -> {
              try {
                RequestBody body = full.finish();
                // Only the first part to get here makes the call.
                upload.run();
                return object.putPart(await(upload), number, body);
              } finally {
                Files.delete(full.file());
              }
            });
    parts.add(part);
    Thread thread = new Thread(part, "fluss-tiering-s3-upload");
    thread.setDaemon(true);
    thread.start();
  }

  private void complete() throws IOException {
    try {
      List<CompletedPart> sent = new ArrayList<>();
      for (FutureTask<CompletedPart> part : parts) {
        sent.add(await(part));
      }
      object.completeUpload(await(upload), sent, ifAbsent);
    } catch (IOException e) {
      try {
        if (upload.isDone()) {
          object.abortUpload(await(upload));
        }
      } catch (IOException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
  }

  private <T> T await(FutureTask<T> task) throws IOException {
    try {
      return task.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while writing " + object);
    } catch (ExecutionException e) {
      throw new IOException("Could not write " + object, e.getCause());
    }
  }
}
