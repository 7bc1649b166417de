/** Predicates: their SQL text, their typed form, their evaluation on batches, and what they say about bounds. */
@NullMarked
package dev.sarissa.internal.filter;

import org.jspecify.annotations.NullMarked;
