/**
 * Jobs: durable staging areas for column values.
 *
 * <p>A job keeps no list of the rows that it has done. Its patches carry its key, and stay as traces when they are
 * superseded or compacted, so the table itself says what is done, in the same commit that makes it so.
 */
@NullMarked
package dev.sarissa.internal.job;

import org.jspecify.annotations.NullMarked;
