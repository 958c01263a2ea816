/** Apache Iceberg as a lake. Start at {@link io.flusstiering.iceberg.IcebergTieringFactory}. */
package io.flusstiering.iceberg;
