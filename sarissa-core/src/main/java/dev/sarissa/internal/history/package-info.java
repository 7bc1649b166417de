/**
 * Two versions side by side: which rows are the same rows, and which cells were written in between.
 *
 * <p>A {@link Pairing} answers that from metadata. {@link TableChanges} reads the cells that it names, to see which really differ.
 * {@link ColumnRestore} lays the earlier version's files over them.
 */
@NullMarked
package dev.sarissa.internal.history;

import org.jspecify.annotations.NullMarked;
