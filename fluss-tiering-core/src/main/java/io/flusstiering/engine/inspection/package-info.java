/** Answers {@code status} and {@code verify}. */
package io.flusstiering.engine.inspection;
