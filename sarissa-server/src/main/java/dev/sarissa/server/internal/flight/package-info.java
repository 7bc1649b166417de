/** Carries the service's calls over Arrow Flight, and guards them with a token. */
@NullMarked
package dev.sarissa.server.internal.flight;

import org.jspecify.annotations.NullMarked;
