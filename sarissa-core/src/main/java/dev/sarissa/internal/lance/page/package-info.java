/**
 * Decodes the flat columns of Lance 2.1 files that a table has written.
 *
 * <p>Lance's Java file reader keeps nothing between reads: each one loads the index of every page of its columns again,
 * and changes threads several times. That costs more than a small read's own work. This package keeps the indexes, and
 * decodes only the values that are asked for. It accepts a closed list of layouts, and leaves a column to Lance if any
 * of its pages has a field that is not on the list. Field numbers are those of Lance's {@code file2.proto} and
 * {@code encodings_v2_1.proto}.
 */
@NullMarked
package dev.sarissa.internal.lance.page;

import org.jspecify.annotations.NullMarked;
