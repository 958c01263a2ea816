/** Compares two large sets of rows that come in any order, in little memory. */
package io.flusstiering.verify;
