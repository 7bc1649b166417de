/** The procedures that {@code CALL} runs. */
@NullMarked
package dev.sarissa.spark.internal.procedure;

import org.jspecify.annotations.NullMarked;
