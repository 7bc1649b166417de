package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.object.MalformedException;
import org.jspecify.annotations.Nullable;

/**
 * The distinct values of a {@link ChunkedPage}. If they vary in size, it starts with the bits of an offset and the start
 * of the items, from which their offsets count.
 */
final class Dictionary {
    private static final int HEADER_WORDS = 2;

    private final int items;
    private final int itemBytes;

    /** It is 0 for items of a fixed size. */
    private final int offsetBytes;

    private byte[] bytes = {};
    private int itemsStart;

    private Dictionary(int items, int itemBytes, int offsetBytes) {
        this.items = items;
        this.itemBytes = itemBytes;
        this.offsetBytes = offsetBytes;
    }

    /** Null unless the items are stored as they are. */
    static @Nullable Dictionary of(Proto encoding, long items, Shape shape) {
        int offsetBytes = shape.varies() ? Encodings.offsetBytes(encoding) : 0;
        boolean known = offsetBytes > 0 || (shape.bytes() > 0 && Encodings.flatBits(encoding) == shape.bits());
        return known ? new Dictionary(Words.size(items), shape.bytes(), offsetBytes) : null;
    }

    /** Every offset is checked, since an item that damage has made long would be copied for each of its rows. */
    void load(byte[] stored) {
        boolean fits = stored.length >= (long) items * itemBytes + (long) HEADER_WORDS * offsetBytes;
        if (fits && offsetBytes > 0) {
            itemsStart = Words.getInt(stored, offsetBytes, offsetBytes);
            fits = Words.get(stored, 0, offsetBytes) == (long) offsetBytes * Byte.SIZE
                    && itemsStart >= (HEADER_WORDS + 1L + items) * offsetBytes
                    && itemsStart <= stored.length
                    && Words.ascend(
                            stored, HEADER_WORDS * offsetBytes, offsetBytes, items + 1, stored.length - itemsStart);
        }
        if (!fits) {
            throw new MalformedException("the items of a dictionary do not fit it");
        }
        bytes = stored;
    }

    int heldBytes() {
        return bytes.length;
    }

    void put(long item, VectorSink out) {
        if (item < 0 || item >= items) {
            throw new MalformedException("a dictionary lacks an item");
        }
        if (offsetBytes == 0) {
            out.putFixed(bytes, (int) item * itemBytes, 1);
        } else {
            int at = (HEADER_WORDS + (int) item) * offsetBytes;
            int start = Words.getInt(bytes, at, offsetBytes);
            out.putValue(bytes, itemsStart + start, Words.getInt(bytes, at + offsetBytes, offsetBytes) - start);
        }
    }
}
