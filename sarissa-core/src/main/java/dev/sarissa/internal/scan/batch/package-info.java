/** Turns slices of fragments into Arrow batches: merges layers, leaves out hidden rows and applies a filter. */
@NullMarked
package dev.sarissa.internal.scan.batch;

import org.jspecify.annotations.NullMarked;
