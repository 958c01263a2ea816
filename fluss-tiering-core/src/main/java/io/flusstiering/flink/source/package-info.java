/** The tiering job: enumerators, split readers and the committer. */
package io.flusstiering.flink.source;
