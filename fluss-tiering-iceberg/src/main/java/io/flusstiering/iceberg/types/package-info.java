/** Types and values between Fluss and Iceberg. */
package io.flusstiering.iceberg.types;
