package dev.sarissa.internal.metadata.tree;

/** All the entries that a leaf has in a range of keys, whose ends are inclusive. */
record LeafPart<V>(long from, long to, Node<V> entries) {
    static <V> LeafPart<V> whole(Node<V> leaf) {
        return new LeafPart<>(Long.MIN_VALUE, Long.MAX_VALUE, leaf);
    }

    boolean covers(long first, long last) {
        return from <= first && last <= to;
    }
}
