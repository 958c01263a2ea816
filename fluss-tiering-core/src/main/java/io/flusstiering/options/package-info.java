/** The one set of options behind flags, SQL and the Java builder. */
package io.flusstiering.options;
