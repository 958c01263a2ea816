/** Turns what a library has thrown into words for the user. */
package io.flusstiering.engine.failure;
