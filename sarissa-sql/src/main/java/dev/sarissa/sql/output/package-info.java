/** Writes rows for people and for programs. */
@NullMarked
package dev.sarissa.sql.output;

import org.jspecify.annotations.NullMarked;
