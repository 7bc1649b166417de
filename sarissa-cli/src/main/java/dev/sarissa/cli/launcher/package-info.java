/** Prepares a build for the launcher script, so that each start has as little to do as possible. */
@NullMarked
package dev.sarissa.cli.launcher;

import org.jspecify.annotations.NullMarked;
