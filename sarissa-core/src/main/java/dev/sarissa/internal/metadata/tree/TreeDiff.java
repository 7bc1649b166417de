package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.storage.runtime.Pull;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares two trees by walking only the nodes that they do not share. */
final class TreeDiff {
    private TreeDiff() {}

    static <V> Stream<Difference<V>> between(Tree<V> before, Tree<V> after) {
        Set<Subtree<V>> shared = sharedSubtrees(before, after);
        Cursor<V> left = before.cursor(0, Long.MAX_VALUE, subtree -> !shared.contains(subtree), Integer.MAX_VALUE);
        Cursor<V> right = after.cursor(0, Long.MAX_VALUE, subtree -> !shared.contains(subtree), Integer.MAX_VALUE);
        return Pull.stream(() -> {
                    long key = Cursor.nextKey(left, right);
                    return key < 0 ? null : new Difference<>(key, value(before, left, key), value(after, right, key));
                })
                .filter(difference -> !Objects.equals(difference.before(), difference.after()));
    }

    /** A key that a walk does not meet is absent from its tree, or lies in a shared subtree. */
    private static <V> @Nullable V value(Tree<V> tree, Cursor<V> walk, long key) {
        Message<V> met = walk.take(key);
        return met == null ? tree.get(key) : met.value();
    }

    /** Descends both trees level by level, and stops at each subtree that both hold. */
    static <V> Set<Subtree<V>> sharedSubtrees(Tree<V> first, Tree<V> second) {
        Set<Subtree<V>> shared = new HashSet<>();
        Set<Subtree<V>> left = new LinkedHashSet<>();
        Set<Subtree<V>> right = new LinkedHashSet<>();
        for (int level = Math.max(first.top().level(), second.top().level()); level > 0; level--) {
            left = childrenAt(first, left, level);
            right = childrenAt(second, right, level);
            left.stream().filter(right::contains).forEach(shared::add);
            left.removeIf(shared::contains);
            right.removeIf(shared::contains);
        }
        return shared;
    }

    private static <V> Set<Subtree<V>> childrenAt(Tree<V> tree, Set<Subtree<V>> parents, int level) {
        Stream<Node<V>> nodes = tree.top().level() == level
                ? Stream.of(tree.top())
                : parents.stream().map(tree.store()::load);
        return nodes.flatMap(node -> node.children().stream())
                .map(Child::subtree)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
