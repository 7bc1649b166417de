package dev.sarissa.internal.metadata.tree;

import org.jspecify.annotations.Nullable;

/** A key on which two trees differ. A null side lacks the key. */
public record Difference<V>(
        long key, @Nullable V before, @Nullable V after) {}
