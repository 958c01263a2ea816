/** The sink's operators and their state. */
package io.flusstiering.flink.sink;
