/** Compacts and expires an Iceberg table while rounds commit to it. */
package io.flusstiering.iceberg.upkeep;
