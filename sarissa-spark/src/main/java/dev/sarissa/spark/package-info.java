/** The Spark connector's public classes: the data source, the catalog, and backfills. */
@NullMarked
package dev.sarissa.spark;

import org.jspecify.annotations.NullMarked;
