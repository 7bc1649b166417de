package dev.sarissa.internal.filter;

/** One side of a comparison. */
public sealed interface Operand permits Reference, Literal {}
