/** The stored format: where objects live, what a root holds, and how entries are encoded. */
@NullMarked
package dev.sarissa.internal.metadata;

import org.jspecify.annotations.NullMarked;
