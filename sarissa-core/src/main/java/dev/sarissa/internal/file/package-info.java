/** The seam between the engine and its data files: bounds, sizes, and the interfaces that a format implements. */
@NullMarked
package dev.sarissa.internal.file;

import org.jspecify.annotations.NullMarked;
