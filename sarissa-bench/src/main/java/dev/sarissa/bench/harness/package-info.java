/** Runs measurements in child JVMs, and reports them against their targets. It knows no suite. */
@NullMarked
package dev.sarissa.bench.harness;

import org.jspecify.annotations.NullMarked;
