/** Apache Paimon as a lake. Start at {@link io.flusstiering.paimon.PaimonTieringFactory}. */
package io.flusstiering.paimon;
