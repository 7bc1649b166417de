/**
 * What has become of some rows since they were read: where they are now, and who has written their cells.
 *
 * <p>Work on a table takes time, and the table does not wait for it:
 *
 * <ol>
 *   <li>On version 7, a worker reads {@code text} in rows 0 to 3 of fragment 1, and starts to embed it.
 *   <li>Someone deletes row 0, and corrects the text of row 2.
 *   <li>A compaction merges fragment 0, which has ten rows, and fragment 1 into fragment 5.
 *   <li>The worker brings a file of four vectors, for a fragment that the table no longer has.
 * </ol>
 *
 * <p>None of that is a reason to throw the file away, or to rewrite it. Two vectors are still right, and three small
 * things find out which:
 *
 * <ul>
 *   <li>A {@link Placement} ties rows of a fragment to rows of a file: 0 to 3 of fragment 1, to 0 to 3 of the file.
 *   <li>A {@link CellHistory} tells who has written a column of a fragment since it was read. Fragment 1 keeps its
 *       patches after the compaction, so it still shows the correction, and row 2 leaves the placement.
 *   <li>A {@link Hop} says where a compaction put rows: 1 to 3 of fragment 1 became 10 to 12 of fragment 5. Row 0 went
 *       nowhere. So the placement now ties rows 10 and 12 of fragment 5 to rows 1 and 3 of the file.
 * </ul>
 *
 * <p>{@link Lineage} repeats the last two steps over any number of compactions. The history has to be asked in every
 * fragment on the way, because a compaction copies cells and not who wrote them: fragment 5 was born with the corrected
 * text, and has no patch to show for it. Only bitmaps change, and no data file is opened.
 *
 * <p>What a later write means is the caller's to say. An edit fails with a conflict, a job computes the row again, and a
 * {@link AddressMap row map} does not ask. So is what travels: anything that can take a hop is {@link Cargo}.
 */
@NullMarked
package dev.sarissa.internal.lineage;

import org.jspecify.annotations.NullMarked;
