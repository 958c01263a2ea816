/**
 * The words that the Flink job and the engine share. They use nothing but the JDK, because the
 * engine may live in a class loader of its own.
 */
package io.flusstiering.round;
