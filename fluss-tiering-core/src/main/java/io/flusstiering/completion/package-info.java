/** Watermarks, partition mark-done and tags: what tells readers that data is complete. */
package io.flusstiering.completion;
