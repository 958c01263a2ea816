/** Plans, writes and commits the rounds of Fluss tables. */
package io.flusstiering.engine.tiering;
