/** Finding every file that a table needs, and what is built on that: cleanup and verification. */
@NullMarked
package dev.sarissa.internal.maintenance.cleanup;

import org.jspecify.annotations.NullMarked;
