/** Carries the service's calls within a Python process, which reaches these classes through JPype. */
@NullMarked
package dev.sarissa.server.internal.embedded;

import org.jspecify.annotations.NullMarked;
