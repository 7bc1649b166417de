package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A reference to a node, with all that a parent needs to know about it. It holds the node until that is written. */
public final class Subtree<V> {
    private final ObjectId id;
    private final int level;
    private final int fill;
    private final Summary summary;
    private volatile @Nullable Unwritten<V> unwritten;

    Subtree(ObjectId id, int level, int fill, Summary summary, @Nullable Unwritten<V> unwritten) {
        this.id = id;
        this.level = level;
        this.fill = fill;
        this.summary = summary;
        this.unwritten = unwritten;
    }

    public static <V> Subtree<V> read(Decoder in) {
        ObjectId id = in.id();
        int level = NodeCodec.readLevel(in);
        int fill = in.count();
        Totals totals = NodeCodec.readTotals(in);
        long firstKey = in.number();
        long lastKey = firstKey + in.number();
        Map<Integer, Bounds> bounds = new TreeMap<>();
        for (int remaining = in.count(); remaining > 0; remaining--) {
            bounds.put(in.count(), Bounds.read(in));
        }
        return new Subtree<>(id, level, fill, new Summary(totals, firstKey, lastKey, bounds), null);
    }

    public void write(Encoder out) {
        out.id(id).number(level).number(fill);
        NodeCodec.writeTotals(summary.totals(), out);
        out.number(summary.firstKey()).number(summary.lastKey() - summary.firstKey());
        out.list(summary.bounds().entrySet(), field -> field.getValue().write(out.number(field.getKey())));
    }

    public ObjectId id() {
        return id;
    }

    public Summary summary() {
        return summary;
    }

    int level() {
        return level;
    }

    /** The node's size: bytes for a leaf, and children otherwise. */
    int fill() {
        return fill;
    }

    @Nullable
    Unwritten<V> unwritten() {
        return unwritten;
    }

    void markWritten() {
        unwritten = null;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Subtree<?> that && id.equals(that.id);
    }

    @Override
    public int hashCode() {
        return id.hashCode();
    }

    /** A node that exists only in memory, and where it will be written. */
    record Unwritten<V>(Node<V> node, NodeStore<V> store) {
        byte[] seal(ObjectId id) {
            return store.seal(id, node);
        }
    }
}
