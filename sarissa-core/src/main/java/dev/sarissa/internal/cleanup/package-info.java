/** Finding every file that a table needs, and what is built on that: cleanup and verification. */
@NullMarked
package dev.sarissa.internal.cleanup;

import org.jspecify.annotations.NullMarked;
