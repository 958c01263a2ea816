/** The bundle jar as a program. */
package io.flusstiering.cli;
