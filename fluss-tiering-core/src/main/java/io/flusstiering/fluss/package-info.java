/** All talk with Fluss. No other package uses the internal classes of its client. */
package io.flusstiering.fluss;
