/** SQL expressions over a table's rows, which DuckDB evaluates. */
@NullMarked
package dev.sarissa.sql;

import org.jspecify.annotations.NullMarked;
