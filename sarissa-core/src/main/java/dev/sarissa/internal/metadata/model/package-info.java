/** The values that a table's metadata is made of: columns, files, fragments, patches and sets of rows. */
@NullMarked
package dev.sarissa.internal.metadata.model;

import org.jspecify.annotations.NullMarked;
