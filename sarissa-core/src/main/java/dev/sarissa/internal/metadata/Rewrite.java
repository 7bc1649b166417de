package dev.sarissa.internal.metadata;

import dev.sarissa.internal.metadata.tree.EntryCodec;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.ObjectId;

/**
 * A forwarding entry: one compaction task, as its sources and its outputs refer to it.
 *
 * @param map the id of its {@link RewriteMap}
 * @param sequence the table's count of compactions once it was committed
 * @param firstOutputId its outputs have consecutive ids from here
 */
public record Rewrite(ObjectId map, long sequence, long firstOutputId) {
    static final EntryCodec<Rewrite> CODEC = new EntryCodec<>() {
        @Override
        public void write(Rewrite rewrite, BlockWriter out) {
            out.shared(
                    0,
                    rewrite,
                    (to, value) -> to.id(value.map).number(value.sequence).number(value.firstOutputId));
        }

        @Override
        public Rewrite read(BlockReader in) {
            return in.shared(0, from -> new Rewrite(from.id(), from.number(), from.number()));
        }

        @Override
        public int weight(Rewrite rewrite) {
            return 20;
        }
    };

    /** The key under which a rewritten fragment says where its rows went. */
    public static long sourceKey(long fragmentId) {
        return fragmentId << 1;
    }

    /** The key under which a new fragment says where its rows came from. */
    public static long outputKey(long fragmentId) {
        return fragmentId << 1 | 1;
    }

    public static long fragmentId(long key) {
        return key >>> 1;
    }
}
