package dev.sarissa.internal.metadata.tree;

/** All that a node has in a range of keys, whose ends are inclusive. Only a packed leaf gives less than its whole. */
record NodePart<V>(long from, long to, Node<V> node) {
    static <V> NodePart<V> whole(Node<V> node) {
        return new NodePart<>(Long.MIN_VALUE, Long.MAX_VALUE, node);
    }

    boolean covers(long first, long last) {
        return from <= first && last <= to;
    }
}
