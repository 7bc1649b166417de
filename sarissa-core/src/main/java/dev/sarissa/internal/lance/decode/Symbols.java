package dev.sarissa.internal.lance.decode;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.protobuf.ByteString;
import dev.sarissa.internal.object.MalformedException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An FSST table. Each byte of a compressed value stands for up to 8 bytes, or announces one that stands for itself. */
public final class Symbols {
    public static final int HELD_BYTES = 256 * (Long.BYTES + 1);

    private static final int MAGIC = 0x46535354;
    private static final int IS_COMPRESSED = 1 << 24;
    private static final int ESCAPE = 255;

    /** A long value is expanded in parts of this many codes, so that each fits the sink's array. */
    private static final int PART_CODES = 1 << 10;

    private final long[] symbols = new long[256];
    private final byte[] lengths = new byte[256];

    private Symbols() {}

    /** Null if the table says that the values are stored as they are. */
    public static @Nullable Symbols of(ByteString stored) {
        ByteBuffer table = stored.asReadOnlyByteBuffer().slice().order(LITTLE_ENDIAN);
        if (table.remaining() != Long.BYTES + HELD_BYTES || table.getInt(Integer.BYTES) != MAGIC) {
            throw new UnknownEncodingException("an FSST table of an unknown kind");
        }
        int header = (int) table.getLong();
        if ((header & IS_COMPRESSED) == 0) {
            return null;
        }
        Symbols read = new Symbols();
        int count = header & 0xff;
        table.asLongBuffer().get(read.symbols, 0, count);
        table.get(Long.BYTES * (1 + count), read.lengths, 0, count);
        for (int code = 0; code < count; code++) {
            if (read.lengths[code] < 1 || read.lengths[code] > Long.BYTES) {
                throw new MalformedException("a symbol has an impossible length");
            }
        }
        return read;
    }

    /** About how many bytes a stored byte stands for. Short symbols are used the most. */
    public double expansion() {
        double codes = 0;
        double bytes = 0;
        for (byte length : lengths) {
            codes += length == 0 ? 0 : 1 / Math.sqrt(length);
            bytes += Math.sqrt(length);
        }
        return codes == 0 ? 1 : bytes / codes;
    }

    /** Appends the value whose stored bytes are from {@code start} to {@code end}. */
    public void expand(byte[] from, int start, int end, BufferSink out) {
        // Locals, and an inner loop with a plain counter, let the compiler unroll it and drop most range checks.
        long[] words = symbols;
        byte[] sizes = lengths;
        for (int i = start; i < end; ) {
            int stop = Math.min(end, i + PART_CODES);
            byte[] to = out.reserve((stop - i) * Long.BYTES);
            int at = out.position();
            while (i < stop) {
                for (; i < stop && from[i] != (byte) ESCAPE; i++) {
                    int code = from[i] & 0xff;
                    Words.setLong(to, at, words[code]);
                    at += sizes[code];
                }
                if (i < stop) {
                    if (i + 1 == end) {
                        throw new MalformedException("a value ends within an escape");
                    }
                    to[at++] = from[i + 1];
                    i += 2;
                }
            }
            out.advanceTo(at);
        }
    }
}
