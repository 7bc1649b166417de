package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.metadata.tree.Subtree;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Where a column's manifest starts.
 *
 * @param version the stamp of the column's last write
 */
public record ColumnPointer(long version, Subtree<Patch> manifest) {
    /** A manifest's key is the fragment id, then this many bits that order the fragment's patches. */
    public static final int SLOT_BITS = 31;

    static final EntryCodec<ColumnPointer> CODEC = new EntryCodec<>() {
        @Override
        public void write(ColumnPointer pointer, BlockWriter out) {
            pointer.manifest.write(out.column(0).number(pointer.version));
        }

        @Override
        public ColumnPointer read(BlockReader in) {
            return new ColumnPointer(in.column(0).number(), Subtree.read(in.column(0)));
        }

        @Override
        public int weight(ColumnPointer pointer) {
            return 64;
        }

        @Override
        public Subtree<?> nested(ColumnPointer pointer) {
            return pointer.manifest;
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
