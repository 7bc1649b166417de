/**
 * Joining given rows to a table by key. A {@link Merge} goes through these steps, each in bounded memory:
 *
 * <ol>
 *   <li>{@link GivenRows} casts the rows, and keeps them in chunks, of which one is in memory at a time.
 *   <li>{@link KeyJoin} matches their keys with the table's. If the keys do not fit in memory, both sides are split by hash first.
 *       It gives each chunk its matches, in the order of the table's rows.
 *   <li>{@link MatchedRuns} merges the matched rows of all chunks into that order. So the table is read once, front to back, and a
 *       fragment gets one patch for a column however the given rows were ordered.
 *   <li>{@link CellComparer} reads the matched cells, and writes those that differ.
 *   <li>{@link KeyGuard} commits the edit, unless a key that it inserts has come meanwhile. After any conflict, the merge
 *       starts again from the second step.
 * </ol>
 */
@NullMarked
package dev.sarissa.internal.merge;

import org.jspecify.annotations.NullMarked;
