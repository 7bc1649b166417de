/** Identity, encoding, checksums and caching of immutable metadata objects. */
@NullMarked
package dev.sarissa.internal.object;

import org.jspecify.annotations.NullMarked;
