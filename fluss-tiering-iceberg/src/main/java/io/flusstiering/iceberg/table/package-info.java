/** One state of an Iceberg table: its settings, snapshots and files. */
package io.flusstiering.iceberg.table;
