/**
 * Typed filters, for connectors and for programs whose names and values come from elsewhere. They are built from {@link
 * dev.sarissa.expr.Term}s, and spell themselves as predicates, so no caller has to quote anything.
 */
@NullMarked
package dev.sarissa.expr;

import org.jspecify.annotations.NullMarked;
