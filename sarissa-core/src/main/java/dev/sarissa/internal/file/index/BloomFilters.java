package dev.sarissa.internal.file.index;

import dev.sarissa.StorageException;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Reads one part of a bloom index: a stripe for each of the first few values sought, and then all of it at once. */
final class BloomFilters {
    private static final int STRIPE_READS_MAX = 8;

    private final MetadataStore objects;
    private final ObjectId id;
    private final String path;
    private final BloomLayout layout;
    private int stripeReads;
    private boolean fetched;
    private @Nullable ByteBuffer whole;

    BloomFilters(MetadataStore objects, ObjectId id, BloomLayout layout) {
        this.objects = objects;
        this.id = id;
        this.layout = layout;
        path = objects.path(id);
    }

    ObjectId id() {
        return id;
    }

    /** Whether it has had to ask the store. */
    boolean hasFetched() {
        return fetched;
    }

    /** Clears the zones that hold none of the values with these hashes. */
    void retain(long[] hashes, BitSet candidates) {
        if (whole == null && stripeReads + hashes.length > Math.min(STRIPE_READS_MAX, layout.blocks())) {
            readWhole();
        }
        BitSet unproven = (BitSet) candidates.clone();
        for (int i = 0; i < hashes.length && !unproven.isEmpty(); i++) {
            ByteBuffer stripe = stripe(BloomLayout.block(hashes[i], layout.blocks()));
            for (int zone = unproven.nextSetBit(0); zone >= 0; zone = unproven.nextSetBit(zone + 1)) {
                if (mayHold(stripe, zone, hashes[i])) {
                    unproven.clear(zone);
                }
            }
        }
        candidates.andNot(unproven);
    }

    private static boolean mayHold(ByteBuffer stripe, int zone, long hash) {
        int start = BloomLayout.HEADER_BYTES + zone * BloomLayout.BLOCK_BYTES;
        for (int word = 0; word < BloomLayout.WORDS_PER_BLOCK; word++) {
            if ((stripe.getInt(start + word * Integer.BYTES) & BloomLayout.bit(hash, word)) == 0) {
                return false;
            }
        }
        return true;
    }

    /** Reads and checks every stripe. */
    void readWhole() {
        fetched = true;
        byte[] bytes = objects.store().read(path).orElseThrow(() -> objects.missing(path));
        checkSize(bytes.length);
        for (int block = 0; block < layout.blocks(); block++) {
            check(block, bytes, block * layout.stripeBytes());
        }
        whole = ByteBuffer.wrap(bytes);
    }

    private ByteBuffer stripe(int block) {
        int start = block * layout.stripeBytes();
        if (whole != null) {
            return whole.slice(start, layout.stripeBytes()).order(ByteOrder.LITTLE_ENDIAN);
        }
        stripeReads++;
        return ByteBuffer.wrap(objects.range(id, start, () -> fetch(block))).order(ByteOrder.LITTLE_ENDIAN);
    }

    private byte[] fetch(int block) {
        fetched = true;
        byte[] bytes;
        try {
            bytes = objects.store().read(path, (long) block * layout.stripeBytes(), layout.stripeBytes());
        } catch (StorageException e) {
            checkSize(objects.store().size(path).orElseThrow(() -> objects.missing(path)));
            throw e;
        }
        check(block, bytes, 0);
        return bytes;
    }

    private void checkSize(long bytes) {
        if (bytes != layout.bytes()) {
            throw objects.damaged(id, "it has %d bytes, not %d".formatted(bytes, layout.bytes()));
        }
    }

    private void check(int block, byte[] bytes, int start) {
        ByteBuffer stripe =
                ByteBuffer.wrap(bytes).slice(start, layout.stripeBytes()).order(ByteOrder.LITTLE_ENDIAN);
        if (stripe.getInt(layout.stripeBytes() - Integer.BYTES) != layout.checksum(path, block, bytes, start)) {
            throw objects.damaged(id, "its checksum does not match");
        }
        if (stripe.getInt(0) != BloomLayout.MAGIC || stripe.getInt(Integer.BYTES) != BloomLayout.FORMAT_VERSION) {
            throw objects.damaged(id, "it is not a bloom filter of format version " + BloomLayout.FORMAT_VERSION);
        }
    }
}
