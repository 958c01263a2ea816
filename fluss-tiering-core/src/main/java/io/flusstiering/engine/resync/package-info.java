/** The {@code resync} command, which ends the pause of a table whose progress cannot be trusted. */
package io.flusstiering.engine.resync;
