package dev.sarissa.internal.metadata.tree;

import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A leaf that stays in its stored form, which takes far less heap than its entries would. Entries can only be read in
 * order, so it is cut into runs, and keeps the readers as they stood at the start of each. A look-up parses one run.
 */
final class PackedLeaf<V> {
    private static final int RUNS_MAX = 16;

    /** A shorter run would take more heap for its readers than it saves. */
    private static final int RUN_PAYLOAD_BYTES_MIN = 2048;

    /** About what the readers of a run take on the heap. */
    private static final int RUN_BYTES = 700;

    private final EntryCodec<V> codec;
    private final int payloadBytes;
    private final List<Run<V>> runs = new ArrayList<>();
    private final long lastKey;

    /** Its readers are only ever copied. */
    private record Run<V>(long firstKey, int size, NodeCodec.Parts<V> readers) {}

    /** Reads and checks all of a leaf that should have about {@code size} entries, and adds them to {@code entries}. */
    PackedLeaf(Decoder in, EntryCodec<V> codec, long size, List<Message<V>> entries) {
        this.codec = codec;
        payloadBytes = in.remaining();
        NodeCodec.Parts<V> parts = NodeCodec.Parts.read(in);
        if (parts.level() != 0) {
            throw new MalformedException(NodeStore.WRONG_LEVEL);
        }
        int wanted = Math.min(RUNS_MAX, payloadBytes / RUN_PAYLOAD_BYTES_MIN + 1);
        long runSize = Math.max(0, size) / wanted + 1;
        while (parts.keys().remaining() > 0) {
            NodeCodec.Parts<V> readers = parts.copy();
            int start = entries.size();
            parts.readMessages(codec, runs.size() + 1 < wanted ? runSize : Long.MAX_VALUE, entries);
            runs.add(new Run<>(entries.get(start).key(), entries.size() - start, readers));
        }
        lastKey = entries.isEmpty() ? 0 : entries.get(entries.size() - 1).key();
    }

    /** Its first and its last key, or none if it is empty. */
    long[] endKeys() {
        return runs.isEmpty() ? new long[0] : new long[] {runs.get(0).firstKey(), lastKey};
    }

    long heapBytes() {
        return payloadBytes + (long) RUN_BYTES * runs.size();
    }

    /** The runs that could have any key of a range, whose ends are inclusive. */
    NodePart<V> around(long from, long to) {
        int first = runOf(from);
        int last = Math.max(first, runOf(to));
        List<Message<V>> entries = new ArrayList<>();
        for (Run<V> run : runs.subList(first, Math.min(last + 1, runs.size()))) {
            run.readers().copy().readMessages(codec, run.size(), entries);
        }
        return new NodePart<>(
                first == 0 ? Long.MIN_VALUE : runs.get(first).firstKey(),
                last + 1 < runs.size() ? runs.get(last + 1).firstKey() - 1 : Long.MAX_VALUE,
                Node.leaf(entries));
    }

    /** The same runs in order, each parsed only once it is reached. */
    Iterator<Node<V>> eachAround(long from, long to) {
        return IntStream.range(runOf(from), Math.min(Math.max(runOf(from), runOf(to)) + 1, runs.size()))
                .mapToObj(run -> around(runs.get(run).firstKey(), runs.get(run).firstKey())
                        .node())
                .iterator();
    }

    private int runOf(long key) {
        int run = 0;
        while (run + 1 < runs.size() && runs.get(run + 1).firstKey() <= key) {
            run++;
        }
        return run;
    }
}
