/** The {@code fluss-tiering} connector of Flink SQL. */
package io.flusstiering.sql;
