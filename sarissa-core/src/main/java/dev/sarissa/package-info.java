/**
 * Sarissa's public API. Start at {@link dev.sarissa.Session}.
 *
 * <p>The interfaces here, apart from the functional ones, are for calling, not for implementing.
 */
@NullMarked
package dev.sarissa;

import org.jspecify.annotations.NullMarked;
