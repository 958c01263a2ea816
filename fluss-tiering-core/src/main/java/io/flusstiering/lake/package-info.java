/**
 * What a lake implements to be tiered into. Start at {@link
 * io.flusstiering.lake.LakeTieringFactory}.
 */
package io.flusstiering.lake;
