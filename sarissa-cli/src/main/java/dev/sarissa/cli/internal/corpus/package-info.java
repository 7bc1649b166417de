/** Rows like a training table's, and the main job on them. The demo and the benchmarks share both. */
@NullMarked
package dev.sarissa.cli.internal.corpus;

import org.jspecify.annotations.NullMarked;
