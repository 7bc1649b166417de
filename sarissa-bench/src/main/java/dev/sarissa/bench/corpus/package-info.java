/** The suite {@code corpus}: Sarissa's public API beside Lance's, on rows like a training table's. */
@NullMarked
package dev.sarissa.bench.corpus;

import org.jspecify.annotations.NullMarked;
