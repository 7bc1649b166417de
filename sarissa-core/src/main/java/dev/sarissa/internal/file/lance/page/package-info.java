/**
 * Decodes the pages of Lance 2.1 and 2.2 files.
 *
 * <p>Each leaf of a column is a physical column of its own. Beside its values it records the lists and structs around
 * them, as two levels for each entry. The <em>repetition</em> level says how many lists, from the innermost, begin
 * there. The <em>definition</em> level is 0 for a value, and otherwise names the layer that is null or empty. An entry
 * is <em>visible</em> if it has a place among the leaf's values, as a null has unless a list around it is null or empty.
 */
@NullMarked
package dev.sarissa.internal.file.lance.page;

import org.jspecify.annotations.NullMarked;
