/**
 * Decodes the pages of Lance 2.0 files.
 *
 * <p>Every part of a column is a physical column of its own, laid out much as Arrow's arrays are: a list's has where
 * each list ends, and a struct's has nothing, not even nulls. So each list, and each value whose size varies, takes a
 * round to find what lies within it. Those ends are the <em>index</em> of a page, and are cached.
 */
@NullMarked
package dev.sarissa.internal.file.lance.array;

import org.jspecify.annotations.NullMarked;
