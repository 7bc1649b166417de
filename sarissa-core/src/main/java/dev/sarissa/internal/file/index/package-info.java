/** Zone maps and bloom filters: writing them beside data files, and using them to exclude rows. */
@NullMarked
package dev.sarissa.internal.file.index;

import org.jspecify.annotations.NullMarked;
