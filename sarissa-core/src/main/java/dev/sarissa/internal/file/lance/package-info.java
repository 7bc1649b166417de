/** Data files as Lance files. No other package uses Lance's library. */
@NullMarked
package dev.sarissa.internal.file.lance;

import org.jspecify.annotations.NullMarked;
