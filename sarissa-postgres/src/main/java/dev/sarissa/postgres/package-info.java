/** A commit coordinator in PostgreSQL. */
@NullMarked
package dev.sarissa.postgres;

import org.jspecify.annotations.NullMarked;
