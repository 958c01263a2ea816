/** Writes a Paimon table's data and changelog files. */
package io.flusstiering.paimon.write;
