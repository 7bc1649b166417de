package dev.sarissa.internal.tree;

import org.jspecify.annotations.Nullable;

/** Sets a key's value, or removes the key if the value is null. */
public record Edit<V>(long key, @Nullable V value) {}
