/** Changes to rows, columns, indexes and tags, and the writing of their files. */
@NullMarked
package dev.sarissa.internal.write;

import org.jspecify.annotations.NullMarked;
