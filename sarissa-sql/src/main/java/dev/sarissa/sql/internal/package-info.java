/** Everything that runs in DuckDB: expressions over rows, and Parquet files. Its library loads on first use. */
@NullMarked
package dev.sarissa.sql.internal;

import org.jspecify.annotations.NullMarked;
