/** Keeps the engine's libraries apart from the user's own copies of them. */
package io.flusstiering.isolation;
