/** The parts that every lake's writers are put together from. */
package io.flusstiering.write;
