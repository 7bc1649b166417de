/** A commit coordinator in PostgreSQL. */
@NullMarked
package dev.sarissa.internal.postgres;

import org.jspecify.annotations.NullMarked;
