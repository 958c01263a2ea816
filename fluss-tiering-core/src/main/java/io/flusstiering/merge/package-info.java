/**
 * Merges changes with the rows of a keyed table, alike for every lake. Start at {@link
 * io.flusstiering.merge.MergedTable}. docs/merging.md has the rules.
 */
package io.flusstiering.merge;
