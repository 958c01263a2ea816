/** Writes an Iceberg table's data and delete files. */
package io.flusstiering.iceberg.write;
