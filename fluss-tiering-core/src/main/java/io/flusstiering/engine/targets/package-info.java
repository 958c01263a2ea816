/** The job's lake and its target tables. */
package io.flusstiering.engine.targets;
