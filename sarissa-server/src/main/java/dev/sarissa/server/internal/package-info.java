/** The Flight calls, which docs/flight.md specifies. */
@NullMarked
package dev.sarissa.server.internal;

import org.jspecify.annotations.NullMarked;
