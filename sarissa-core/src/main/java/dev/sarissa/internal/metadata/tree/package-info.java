/**
 * A generic, copy-on-write Bε-tree from non-negative 64-bit keys to values.
 *
 * <p>A message higher in the tree is always newer than one below it, so position gives their order. Each message
 * records the totals of the entry that it displaces, which keeps counts exact without reading a leaf.
 */
@NullMarked
package dev.sarissa.internal.metadata.tree;

import org.jspecify.annotations.NullMarked;
