package dev.sarissa.internal.file.lance.decode;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.google.protobuf.ByteString;
import dev.sarissa.internal.storage.object.MalformedException;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.util.MemoryUtil;
import org.jspecify.annotations.Nullable;

/** An FSST table. Each byte of a compressed value stands for up to 8 bytes, or announces one that stands for itself. */
public final class Symbols {
    private static final int MAGIC = 0x46535354;
    private static final int IS_COMPRESSED = 1 << 24;
    private static final int CODES = 256;

    /** A long value is expanded in parts of this many codes, since each needs room for the longest symbol. */
    private static final int PART_CODES = 1 << 9;

    /** By code. The last code is the escape, which is empty. The byte after it is looked up in the upper half. */
    private final long[] symbols = new long[2 * CODES];

    private final byte[] lengths = new byte[2 * CODES];

    private Symbols() {
        for (int literal = 0; literal < CODES; literal++) {
            symbols[CODES + literal] = literal;
            lengths[CODES + literal] = 1;
        }
    }

    /** Null if the table says that the values are stored as they are. */
    public static @Nullable Symbols of(ByteString stored) {
        ByteBuffer table = stored.asReadOnlyByteBuffer().slice().order(LITTLE_ENDIAN);
        if (table.remaining() != Long.BYTES + CODES * (Long.BYTES + 1) || table.getInt(Integer.BYTES) != MAGIC) {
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
        for (int code = 0; code < CODES; code++) {
            int length = lengths[code];
            codes += length == 0 ? 0 : 1 / Math.sqrt(length);
            bytes += Math.sqrt(length);
        }
        return codes == 0 ? 1 : bytes / codes;
    }

    /** Appends the value whose stored bytes are from {@code start} to {@code end}. */
    public void expand(byte[] from, int start, int end, BufferSink out) {
        // Locals, masks and a loop without branches let the compiler unroll it and drop its range checks.
        long[] words = symbols;
        byte[] sizes = lengths;
        int half = 0;
        for (int first = start; first < end; first += Math.min(PART_CODES, end - first)) {
            int stop = first + Math.min(PART_CODES, end - first);
            long at = out.reserveMemory((stop - first) * Long.BYTES);
            for (int i = first; i < stop; i++) {
                int code = (from[i] & 0xff) | half;
                MemoryUtil.putLong(at, words[code & (words.length - 1)]);
                at += sizes[code & (sizes.length - 1)];
                half = (code + 1) & CODES & ~half;
            }
            out.advanceMemoryTo(at);
        }
        if (half != 0) {
            throw new MalformedException("a value ends within an escape");
        }
    }
}
