/** Moves Apache Fluss tables into a lake. Start at {@link io.flusstiering.FlussTiering}. */
package io.flusstiering;
