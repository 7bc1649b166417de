/** Time, randomness and threads, passed in so that a simulation can replace them. */
@NullMarked
package dev.sarissa.internal.storage.runtime;

import org.jspecify.annotations.NullMarked;
