/**
 * The rules for column types and values, for connectors: which Arrow types a table holds, exact casts, and checking,
 * measuring and copying batches. The engine applies the same rules to all that it is given.
 */
@NullMarked
package dev.sarissa.types;

import org.jspecify.annotations.NullMarked;
