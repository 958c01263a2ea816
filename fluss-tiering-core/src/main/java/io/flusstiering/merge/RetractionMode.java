package io.flusstiering.merge;

/**
 * How a writer's before images and deletes apply.
 *
 * @param appliesBeforeImages whether a before image retracts its row. In a Fluss changelog it does
 *     not, because its after image always follows.
 * @param isColumnScoped whether a retraction removes only the written columns
 * @param splitsUpdates whether an update may come as a delete and an insert
 * @param continues whether an after image may follow in the writer's next commit
 */
public record RetractionMode(
    boolean appliesBeforeImages, boolean isColumnScoped, boolean splitsUpdates, boolean continues) {
  static final RetractionMode FLUSS_CHANGELOG = new RetractionMode(false, false, false, false);
}
