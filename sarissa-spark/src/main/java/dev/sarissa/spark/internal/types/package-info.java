/** Arrow's types and values as Spark's, and the reverse. */
@NullMarked
package dev.sarissa.spark.internal.types;

import org.jspecify.annotations.NullMarked;
