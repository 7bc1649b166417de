/**
 * Streams the files that people have as Arrow batches. Text files are read twice: once to learn their types and
 * spellings from every row, and once to convert. What is ambiguous is an error, and what is left out is a warning.
 */
@NullMarked
package dev.sarissa.sql.input;

import org.jspecify.annotations.NullMarked;
