/**
 * The Spark connector. Programs call {@link dev.sarissa.spark.Backfill}. Of the catalog and the data source only the
 * class names are API: their methods are Spark's, and change with it.
 */
@NullMarked
package dev.sarissa.spark;

import org.jspecify.annotations.NullMarked;
