package dev.sarissa.internal.filter;

/** One side of a comparison. */
sealed interface Operand permits Reference, Literal {}
