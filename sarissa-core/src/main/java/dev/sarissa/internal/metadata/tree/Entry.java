package dev.sarissa.internal.metadata.tree;

import java.util.ArrayList;
import java.util.List;

/** A key and its value. */
public record Entry<V>(long key, V value) {
    public static <V> List<V> values(List<Entry<V>> entries) {
        List<V> values = new ArrayList<>(entries.size());
        entries.forEach(entry -> values.add(entry.value));
        return values;
    }
}
