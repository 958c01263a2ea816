/** Makes fenced commits and finds out what became of them, wherever the rows are from. */
package io.flusstiering.engine.commit;
