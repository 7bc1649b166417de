/** Snapshots, and planning which slices a scan has to read. */
@NullMarked
package dev.sarissa.internal.scan;

import org.jspecify.annotations.NullMarked;
