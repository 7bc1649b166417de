/** Changes to rows, columns and tags, and the rules that carry them over other writers' commits. */
@NullMarked
package dev.sarissa.internal.write;

import org.jspecify.annotations.NullMarked;
