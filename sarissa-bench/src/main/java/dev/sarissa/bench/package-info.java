/** The benchmark suites, and the command that runs them. */
@NullMarked
package dev.sarissa.bench;

import org.jspecify.annotations.NullMarked;
