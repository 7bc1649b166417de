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

    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long EVEN_BYTES = 0x00ff00ff00ff00ffL;

    /** By code. The last code is the escape, which is empty. The byte after it is looked up in the upper half. */
    private final long[] symbols = new long[2 * CODES];

    private final long[] lengths = new long[2 * CODES];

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
        for (int code = 0; code < count; code++) {
            read.lengths[code] = table.get(Long.BYTES * (1 + count) + code);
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
            double length = (double) lengths[code];
            codes += length == 0 ? 0 : 1 / Math.sqrt(length);
            bytes += Math.sqrt(length);
        }
        return codes == 0 ? 1 : bytes / codes;
    }

    /** Appends the value whose stored bytes are from {@code start} to {@code end}. */
    public void expand(byte[] from, int start, int end, BufferSink out) {
        int half = 0;
        for (int first = start; first < end; first += Math.min(PART_CODES, end - first)) {
            half = expandPart(from, first, first + Math.min(PART_CODES, end - first), half, out);
        }
        if (half != 0) {
            throw new MalformedException("a value ends within an escape");
        }
    }

    /**
     * Expands some codes, and returns the half of the table for the next one.
     *
     * <p>Whether a byte is a literal depends on the one before it, and waiting for that takes longer than the copy. So
     * the escapes among eight bytes are found at once. That fails only where an escape is followed by the literal 255,
     * which UTF-8 never has. From there on, and for the last few, the codes go one by one.
     */
    private int expandPart(byte[] from, int start, int end, int firstHalf, BufferSink out) {
        // With locals, and masks made of the arrays' own lengths, the compiler drops its range checks.
        long[] words = symbols;
        long[] sizes = lengths;
        long at = out.reserveMemory((end - start) * Long.BYTES);
        long carried = firstHalf / CODES;
        int next = start;
        for (; next <= end - Long.BYTES; next += Long.BYTES) {
            long codes = Words.getLong(from, next);
            // Each of these has a 1 in the bytes that it names. Only the sum for 255 carries into a byte's top bit.
            long escapes = (((codes & (0x7f * EACH_BYTE)) + EACH_BYTE) & codes) >>> 7 & EACH_BYTE;
            long literals = escapes << Byte.SIZE | carried;
            if ((escapes & literals) != 0) {
                break;
            }
            carried = escapes >>> (Long.SIZE - Byte.SIZE);
            // Each has four places in the table, as 16-bit words.
            long even = (codes & EVEN_BYTES) | (literals & EVEN_BYTES) << Byte.SIZE;
            long odd = (codes >>> Byte.SIZE & EVEN_BYTES) | (literals & ~EVEN_BYTES);
            for (int shift = 0; shift < Long.SIZE; shift += Short.SIZE) {
                at = put(words, sizes, (int) (even >>> shift), at);
                at = put(words, sizes, (int) (odd >>> shift), at);
            }
        }
        int half = (int) carried * CODES;
        for (; next < end; next++) {
            int code = (from[next] & 0xff) | half;
            at = put(words, sizes, code, at);
            half = (code + 1) & CODES & ~half;
        }
        out.advanceMemoryTo(at);
        return half;
    }

    /** Writes a whole word, of which the next symbol overwrites what is too much. */
    private static long put(long[] words, long[] sizes, int place, long at) {
        MemoryUtil.putLong(at, words[place & (words.length - 1)]);
        return at + sizes[place & (sizes.length - 1)];
    }
}
