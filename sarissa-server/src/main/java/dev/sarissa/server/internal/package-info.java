/** The Flight calls, which docs/python.md specifies. */
@NullMarked
package dev.sarissa.server.internal;

import org.jspecify.annotations.NullMarked;
