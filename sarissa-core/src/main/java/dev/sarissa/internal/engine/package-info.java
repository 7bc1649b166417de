/** The classes behind {@link dev.sarissa.Session} and {@link dev.sarissa.Table}, which tie the rest together. */
@NullMarked
package dev.sarissa.internal.engine;

import org.jspecify.annotations.NullMarked;
