/** Running a job's computation as a Spark query. */
@NullMarked
package dev.sarissa.spark.internal.backfill;

import org.jspecify.annotations.NullMarked;
