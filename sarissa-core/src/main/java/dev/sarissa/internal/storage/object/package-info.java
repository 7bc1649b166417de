/** Identity, encoding, checksums and caching of immutable metadata objects. */
@NullMarked
package dev.sarissa.internal.storage.object;

import org.jspecify.annotations.NullMarked;
