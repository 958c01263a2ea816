/** Matches a source's columns to a lake table's, and feeds a writer in that shape. */
package io.flusstiering.engine.columns;
