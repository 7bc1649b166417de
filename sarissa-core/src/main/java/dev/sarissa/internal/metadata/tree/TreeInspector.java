package dev.sarissa.internal.metadata.tree;

import dev.sarissa.CorruptTableException;
import dev.sarissa.TreeReport;
import dev.sarissa.internal.metadata.tree.Node.Child;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.Envelope;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Walks a tree's nodes, rather than its entries: to name them, to check them, or to report their shape. */
public final class TreeInspector {
    private TreeInspector() {}

    /** Offers each node below the top to {@code firstVisit}, and descends where it says yes. It reads no leaf. */
    public static <V> void visitNodes(Tree<V> tree, Predicate<ObjectId> firstVisit) {
        for (Child<V> child : tree.top().children()) {
            if (firstVisit.test(child.subtree().id()) && tree.top().level() > 1) {
                visitNodes(Tree.open(tree.store(), child.subtree()), firstVisit);
            }
        }
    }

    /** Reads each node that {@code firstVisit} accepts, and checks it against its parent's account of it. */
    public static <V> void check(
            Tree<V> tree, Predicate<ObjectId> firstVisit, Consumer<CorruptTableException> problems) {
        NodeStore<V> store = tree.store();
        Node<V> node = tree.top();
        for (int i = 0; i < node.children().size(); i++) {
            Subtree<V> subtree = node.children().get(i).subtree();
            Summary claimed = subtree.summary();
            try {
                if (node.route(claimed.firstKey()) != i || node.route(claimed.lastKey()) != i) {
                    throw store.damaged(subtree, "it holds keys that do not route to it");
                }
                if (firstVisit.test(subtree.id())) {
                    Node<V> child = store.load(subtree);
                    if (!claimed.equals(
                            store.summarize(child, List.copyOf(claimed.bounds().keySet())))) {
                        throw store.damaged(subtree, "it does not match its parent's summary of it");
                    }
                    check(new Tree<>(store, child), firstVisit, problems);
                }
            } catch (CorruptTableException e) {
                problems.accept(e);
            }
        }
    }

    public static <V> TreeReport report(Tree<V> tree) {
        List<Tally> tallies = new ArrayList<>();
        tally(tree.store(), tree.top(), 0, tallies);
        return new TreeReport(
                tree.totals().entries(), tallies.stream().map(Tally::toLevel).toList());
    }

    private static <V> void tally(NodeStore<V> store, Node<V> node, int depth, List<Tally> tallies) {
        if (depth == tallies.size()) {
            tallies.add(new Tally());
        }
        Encoder payload = NodeCodec.write(node, store.codec(), new Encoder());
        tallies.get(depth).sizes.accept(Envelope.seal("", ObjectKind.NODE, payload).length);
        tallies.get(depth).buffered += node.isLeaf() ? 0 : node.messages().size();
        for (Child<V> child : node.children()) {
            tally(store, store.load(child.subtree()), depth + 1, tallies);
        }
    }

    private static final class Tally {
        private final LongSummaryStatistics sizes = new LongSummaryStatistics();
        private long buffered;

        TreeReport.Level toLevel() {
            return new TreeReport.Level(sizes.getCount(), sizes.getSum(), sizes.getMin(), sizes.getMax(), buffered);
        }
    }
}
