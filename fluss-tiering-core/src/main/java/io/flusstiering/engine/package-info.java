/** Plans, writes and commits rounds, for any lake and with no knowledge of Flink. */
package io.flusstiering.engine;
