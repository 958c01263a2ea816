/** Fluss's types and rows in Arrow's columns. */
package io.flusstiering.arrow;
