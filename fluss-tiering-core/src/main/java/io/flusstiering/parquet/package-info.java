/**
 * Turns Arrow columns into Parquet files. Pages are encoded here, a column at a time; parquet-java
 * lays out the file, its indexes and its footer.
 */
package io.flusstiering.parquet;
