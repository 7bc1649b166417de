/**
 * Computed columns: their definitions, and the state of each of their cells.
 *
 * <p>Most cells need no record. One that was never written is missing, and one that a backfill has written is fresh, and
 * the column's patches tell the two apart. Only a fragment in which more has happened has <em>marks</em>:
 *
 * <ol>
 *   <li>A backfill fills {@code tokens} from {@code text}. It writes patches and a definition, and no marks.
 *   <li>An update corrects a text. The same commit marks that row of {@code tokens} as stale.
 *   <li>A compaction merges the fragment with others, and takes the mark along.
 *   <li>The next backfill finds the marked fragment, computes the row, and removes the mark. If the tokens are others
 *       than before, it marks the columns that read them in turn.
 * </ol>
 *
 * <p>{@link ColumnCells} reads the states of one column, {@link ColumnGraph} adds which of them wait for an input, and
 * {@link StateWriter} keeps them right through every change.
 */
@NullMarked
package dev.sarissa.internal.computed;

import org.jspecify.annotations.NullMarked;
