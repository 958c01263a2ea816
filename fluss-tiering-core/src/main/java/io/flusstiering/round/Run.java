package io.flusstiering.round;

import java.io.Serializable;

/**
 * One submission of a job.
 *
 * @param startMillis when it was submitted
 */
public record Run(String id, String jobName, long startMillis) implements Serializable {}
