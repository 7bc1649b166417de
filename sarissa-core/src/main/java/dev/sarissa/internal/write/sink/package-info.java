/** Turns a stream of batches into fragments. */
@NullMarked
package dev.sarissa.internal.write.sink;

import org.jspecify.annotations.NullMarked;
