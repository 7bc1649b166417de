package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.metadata.tree.Node.Child;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares two trees by walking only the nodes that they do not share. */
final class TreeDiff<V> {
    private final Tree<V> before;
    private final Tree<V> after;
    private final Cursor<V> beforeCursor;
    private final Cursor<V> afterCursor;
    private @Nullable Message<V> nextBefore;
    private @Nullable Message<V> nextAfter;

    TreeDiff(Tree<V> before, Tree<V> after) {
        this.before = before;
        this.after = after;
        Set<Subtree<V>> shared = sharedSubtrees(before, after);
        beforeCursor = before.cursor(0, Long.MAX_VALUE, subtree -> !shared.contains(subtree), Integer.MAX_VALUE);
        afterCursor = after.cursor(0, Long.MAX_VALUE, subtree -> !shared.contains(subtree), Integer.MAX_VALUE);
        nextBefore = beforeCursor.next();
        nextAfter = afterCursor.next();
    }

    /** The next difference, or null at the end. */
    @Nullable
    Difference<V> next() {
        while (nextBefore != null || nextAfter != null) {
            long key = Math.min(
                    nextBefore == null ? Long.MAX_VALUE : nextBefore.key(),
                    nextAfter == null ? Long.MAX_VALUE : nextAfter.key());
            // A key that one walk did not meet is absent from that tree, or lies in a shared subtree.
            V oldValue;
            if (nextBefore != null && nextBefore.key() == key) {
                oldValue = nextBefore.value();
                nextBefore = beforeCursor.next();
            } else {
                oldValue = before.get(key);
            }
            V newValue;
            if (nextAfter != null && nextAfter.key() == key) {
                newValue = nextAfter.value();
                nextAfter = afterCursor.next();
            } else {
                newValue = after.get(key);
            }
            if (!Objects.equals(oldValue, newValue)) {
                return new Difference<>(key, oldValue, newValue);
            }
        }
        return null;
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
