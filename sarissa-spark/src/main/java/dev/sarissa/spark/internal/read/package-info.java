/** Pushdown, split planning and columnar reading. */
@NullMarked
package dev.sarissa.spark.internal.read;

import org.jspecify.annotations.NullMarked;
