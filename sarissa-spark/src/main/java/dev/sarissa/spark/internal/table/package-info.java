/** Tables as Spark sees them, and the warehouse that names them. */
@NullMarked
package dev.sarissa.spark.internal.table;

import org.jspecify.annotations.NullMarked;
