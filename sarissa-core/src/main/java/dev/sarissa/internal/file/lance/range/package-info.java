/**
 * Fetches ranges of a file from any store, and checks every byte before it hands it on. It knows nothing of what the
 * bytes mean.
 */
@NullMarked
package dev.sarissa.internal.file.lance.range;

import org.jspecify.annotations.NullMarked;
