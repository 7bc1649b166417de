package dev.sarissa.internal.lineage;

import org.jspecify.annotations.Nullable;

/** Something that belongs to rows of a fragment, and goes where they go. */
public interface Cargo<T extends Cargo<T>> {
    /** The part whose rows take this hop, as it is in the hop's output. Null if none of its rows do. */
    @Nullable
    T forward(Hop hop);
}
