/** Makes, reads and expires a Paimon table's snapshots. */
package io.flusstiering.paimon.snapshot;
