/** What every operation on a table needs: its storage, its log, its data files, and the version that was read. */
@NullMarked
package dev.sarissa.internal.context;

import org.jspecify.annotations.NullMarked;
