package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.metadata.tree.Subtree;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Where a column's manifest starts.
 *
 * @param version the stamp of the column's last write
 * @param marks the tree of a computed column's marks by fragment id, or null if it has none
 */
public record ColumnPointer(
        long version, Subtree<Patch> manifest, @Nullable Subtree<CellMarks> marks, Settled settled) {
    /** A manifest's key is the fragment id, then this many bits that order the fragment's patches. */
    public static final int SLOT_BITS = 31;

    private static final int STATES = 1;

    static final EntryCodec<ColumnPointer> CODEC = new EntryCodec.Nesting<>() {
        @Override
        public void write(ColumnPointer pointer, BlockWriter out) {
            pointer.manifest.write(out.column(0).number(pointer.version));
            Encoder states = out.column(STATES).number(pointer.settled.below()).number(pointer.settled.lateAppends());
            states.optional(pointer.marks, marks -> marks.write(states));
        }

        @Override
        public ColumnPointer read(BlockReader in) {
            long version = in.column(0).number();
            Subtree<Patch> manifest = Subtree.read(in.column(0));
            if (!in.hasMore(STATES)) {
                return new ColumnPointer(version, manifest, null, Settled.NOTHING);
            }
            Decoder states = in.column(STATES);
            Settled settled = new Settled(states.number(), states.number());
            if (settled.below() < 0) {
                throw new MalformedException("a column is settled below an impossible fragment");
            }
            return new ColumnPointer(version, manifest, states.optional(() -> Subtree.read(states)), settled);
        }

        @Override
        public int weight(ColumnPointer pointer) {
            return pointer.marks == null ? 64 : 96;
        }

        @Override
        public List<Subtree<?>> nested(ColumnPointer pointer) {
            return pointer.marks == null ? List.of(pointer.manifest) : List.of(pointer.manifest, pointer.marks);
        }
    };

    /** The version of each column in a tree of pointers. */
    public static SortedMap<Integer, Long> versions(Tree<ColumnPointer> pointers) {
        SortedMap<Integer, Long> versions = new TreeMap<>();
        pointers.scan()
                .forEach(entry -> versions.put((int) entry.key(), entry.value().version()));
        return versions;
    }

    public static long firstKey(long fragmentId) {
        return fragmentId << SLOT_BITS;
    }

    public static long lastKey(long fragmentId) {
        return firstKey(fragmentId) | Integer.MAX_VALUE;
    }

    public static long fragmentId(long key) {
        return key >>> SLOT_BITS;
    }
}
