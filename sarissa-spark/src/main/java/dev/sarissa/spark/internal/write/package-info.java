/** Appends, overwrites, the streaming sink, and row-level changes. */
@NullMarked
package dev.sarissa.spark.internal.write;

import org.jspecify.annotations.NullMarked;
