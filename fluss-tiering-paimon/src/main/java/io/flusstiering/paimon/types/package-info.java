/** Types and values between Fluss and Paimon. */
package io.flusstiering.paimon.types;
