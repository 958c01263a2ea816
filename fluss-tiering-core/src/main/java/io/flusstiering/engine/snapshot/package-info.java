/** The properties that commits record in lake snapshots, and searches of the snapshot history. */
package io.flusstiering.engine.snapshot;
