/** Compaction: planning, rewriting and folding, and committing the results over whatever happened meanwhile. */
@NullMarked
package dev.sarissa.internal.maintenance.compaction;

import org.jspecify.annotations.NullMarked;
