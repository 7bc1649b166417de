/** Writes rows for people and for programs. */
@NullMarked
package dev.sarissa.cli.internal.output;

import org.jspecify.annotations.NullMarked;
