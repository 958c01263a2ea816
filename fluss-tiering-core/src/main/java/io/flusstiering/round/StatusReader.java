package io.flusstiering.round;

import java.util.List;

/** Reports the status of a job's tables, whether or not the job runs. */
public interface StatusReader extends AutoCloseable {
  List<TableStatus> status();

  @Override
  void close();
}
