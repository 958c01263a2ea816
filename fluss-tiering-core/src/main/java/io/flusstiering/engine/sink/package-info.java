/** Writes and commits the rows of a Flink query. */
package io.flusstiering.engine.sink;
