/** The calls that docs/flight.md specifies, whichever transport carries them. */
@NullMarked
package dev.sarissa.server.internal.service;

import org.jspecify.annotations.NullMarked;
