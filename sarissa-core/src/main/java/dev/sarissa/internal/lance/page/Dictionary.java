package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.object.MalformedException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The distinct values of a {@link ChunkedPage}. If they vary in size, it starts with the bits of an offset and the start
 * of the items, from which their offsets count.
 */
final class Dictionary {
    private static final int HEADER_WORDS = 2;
    private static final int SHORT_BYTES = 2 * Long.BYTES;

    private final int items;
    private final int itemBytes;

    /** It is 0 for items of a fixed size. */
    private final int offsetBytes;

    private byte[] bytes = {};
    private int itemsStart;

    /** Whether the items vary in size and each fits two words. Then {@link #bytes} has two words to spare at its end. */
    private boolean isShort;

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
        isShort = offsetBytes > 0 && IntStream.range(0, items).allMatch(i -> start(i + 1) - start(i) <= SHORT_BYTES);
        if (isShort) {
            bytes = Arrays.copyOf(stored, stored.length + SHORT_BYTES);
        }
    }

    private int start(int item) {
        return itemsStart + (int) Words.get(bytes, (HEADER_WORDS + item) * offsetBytes, offsetBytes);
    }

    int heldBytes() {
        return bytes.length;
    }

    /** Puts the items that some of these indexes name. */
    void put(long[] indexes, int from, int to, VectorSink out) {
        if (isShort) {
            putShort(indexes, from, to, out);
            return;
        }
        for (int row = from; row < to; row++) {
            int item = checked(indexes[row]);
            if (offsetBytes == 0) {
                out.putFixed(bytes, item * itemBytes, 1);
            } else {
                out.putValue(bytes, start(item), start(item + 1) - start(item));
            }
        }
    }

    /** Two words are far quicker to copy than a run of unknown length. The next item overwrites what is too much. */
    private void putShort(long[] indexes, int from, int to, VectorSink out) {
        BufferSink data = out.data();
        byte[] stage = data.reserve((to - from) * SHORT_BYTES);
        int at = data.position();
        for (int row = from; row < to; row++) {
            int item = checked(indexes[row]);
            int start = start(item);
            Words.setLong(stage, at, Words.get(bytes, start, Long.BYTES));
            Words.setLong(stage, at + Long.BYTES, Words.get(bytes, start + Long.BYTES, Long.BYTES));
            at += start(item + 1) - start;
            data.advanceTo(at);
            out.endValue();
        }
    }

    private int checked(long item) {
        if (item < 0 || item >= items) {
            throw new MalformedException("a dictionary lacks an item");
        }
        return (int) item;
    }
}
