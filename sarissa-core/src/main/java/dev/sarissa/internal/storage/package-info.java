/** The object store interface, its local and in-memory implementations, and wrappers around them. */
@NullMarked
package dev.sarissa.internal.storage;

import org.jspecify.annotations.NullMarked;
