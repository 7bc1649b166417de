/**
 * Compaction, which has two kinds of task. A <em>rewrite</em> copies the live rows of some fragments into new ones. A
 * <em>fold</em> stores the patches of a fragment's column as one, and moves no row. Either is committed over whatever
 * others wrote meanwhile.
 */
@NullMarked
package dev.sarissa.internal.maintenance.compaction;

import org.jspecify.annotations.NullMarked;
