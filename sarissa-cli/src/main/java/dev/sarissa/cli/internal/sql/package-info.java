/** Everything that runs in DuckDB: expressions over rows, and Parquet files. Its library loads on first use. */
@NullMarked
package dev.sarissa.cli.internal.sql;

import org.jspecify.annotations.NullMarked;
