/** Decides when tables are compacted, expired and cleaned, and has their lakes do it. */
package io.flusstiering.upkeep;
