package dev.sarissa.internal.tree;

/** A key and its value. */
public record Entry<V>(long key, V value) {}
