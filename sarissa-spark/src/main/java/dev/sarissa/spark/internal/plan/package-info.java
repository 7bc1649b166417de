/** What the session extension does to Spark's plans of {@code UPDATE} and {@code MERGE INTO}. */
@NullMarked
package dev.sarissa.spark.internal.plan;

import org.jspecify.annotations.NullMarked;
