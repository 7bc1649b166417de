/** Turns a stream of batches into fragments. */
@NullMarked
package dev.sarissa.internal.write;

import org.jspecify.annotations.NullMarked;
