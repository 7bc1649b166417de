package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.object.MalformedException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An FSST table. Each byte of a compressed value stands for up to 8 bytes, or announces one that stands for itself. */
final class Symbols {
    /** Leaves values as they are. */
    static final Symbols NONE = new Symbols(0);

    static final int HELD_BYTES = 256 * (Long.BYTES + 1);

    private static final int MAGIC = 0x46535354;
    private static final int IS_COMPRESSED = 1 << 24;
    private static final byte ESCAPE = (byte) 255;

    private final long[] symbols;
    private final byte[] lengths;

    private Symbols(int codes) {
        symbols = new long[codes];
        lengths = new byte[codes];
    }

    /** Null if the table is of an unknown kind. */
    static @Nullable Symbols of(ByteBuffer stored) {
        ByteBuffer table = stored.order(ByteOrder.LITTLE_ENDIAN);
        if (table.remaining() != Long.BYTES + HELD_BYTES || table.getInt(Integer.BYTES) != MAGIC) {
            return null;
        }
        int header = (int) table.getLong();
        if ((header & IS_COMPRESSED) == 0) {
            return NONE;
        }
        Symbols read = new Symbols(256);
        int count = header & 0xff;
        table.asLongBuffer().get(read.symbols, 0, count);
        table.get(Long.BYTES * (1 + count), read.lengths, 0, count);
        return IntStream.range(0, count).allMatch(code -> read.lengths[code] > 0 && read.lengths[code] <= Long.BYTES)
                ? read
                : null;
    }

    /** Puts the value whose stored bytes are at {@code start}. */
    void expand(byte[] from, int start, int end, VectorSink out) {
        if (start > end || end > from.length) {
            throw new MalformedException("a value lies outside its page");
        }
        if (symbols.length == 0) {
            out.putValue(from, start, end - start);
            return;
        }
        BufferSink data = out.data();
        byte[] to = data.reserve(Words.size((long) (end - start) * Long.BYTES));
        int at = data.position();
        // Locals, and an inner loop with a plain counter, let the compiler unroll it and drop most range checks.
        long[] words = symbols;
        byte[] sizes = lengths;
        for (int i = start; i < end; i += 2) {
            for (; i < end && from[i] != ESCAPE; i++) {
                int code = from[i] & 0xff;
                Words.setLong(to, at, words[code]);
                at += sizes[code];
            }
            if (i + 1 == end) {
                throw new MalformedException("a value ends within an escape");
            } else if (i < end) {
                to[at++] = from[i + 1];
            }
        }
        data.advanceTo(at);
        out.endValue();
    }
}
