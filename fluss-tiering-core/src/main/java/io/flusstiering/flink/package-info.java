/** The Flink job: an enumerator that times rounds, readers that write them, and a committer. */
package io.flusstiering.flink;
