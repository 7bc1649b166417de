package dev.sarissa.internal.lance.page;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.object.MalformedException;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Lance's mini-block layout, for narrow values: an index, chunks of a few KiB, and perhaps a dictionary. */
final class ChunkedPage implements Page {
    private static final int LEVEL_ENCODING = 2;
    private static final int VALUE_ENCODING = 3;
    private static final int DICTIONARY_ENCODING = 4;
    private static final int DICTIONARY_ITEMS = 5;
    private static final int LAYERS = 6;
    private static final int VALUE_BUFFERS = 7;
    private static final int ITEMS = 9;

    private static final int INDEX = 0;
    private static final int CHUNKS = 1;
    private static final int DICTIONARY = 2;

    /** No chunk has more, since an index entry gives the logarithm of the count in four bits. */
    private static final int CHUNK_ROWS_MAX = 1 << 15;

    private final Extents buffers;
    private final int rows;
    private final @Nullable Numbers levels;
    private final int valueBuffers;
    private final Values values;
    private final @Nullable Dictionary dictionary;
    private int[] firstRows = {};
    private int[] offsets = {};

    /** Puts some of a chunk's values. */
    private interface Values {
        void put(Chunk.Part in, int from, int to, VectorSink out);
    }

    private ChunkedPage(
            Extents buffers,
            int rows,
            @Nullable Numbers levels,
            int valueBuffers,
            Values values,
            @Nullable Dictionary dictionary) {
        this.buffers = buffers;
        this.rows = rows;
        this.levels = levels;
        this.valueBuffers = valueBuffers;
        this.values = values;
        this.dictionary = dictionary;
    }

    static @Nullable Page of(Proto layout, Extents buffers, int rows, Shape shape) {
        boolean nullable = layout.has(LEVEL_ENCODING);
        Numbers levels = nullable ? Encodings.numbers(layout.child(LEVEL_ENCODING)) : null;
        Numbers numbers = Encodings.numbers(layout.child(VALUE_ENCODING));
        int valueBuffers = numbers == null ? 1 : numbers.buffers();
        boolean hasDictionary = layout.has(DICTIONARY_ENCODING);
        boolean known = layout.hasOnly(
                        LEVEL_ENCODING,
                        VALUE_ENCODING,
                        DICTIONARY_ENCODING,
                        DICTIONARY_ITEMS,
                        LAYERS,
                        VALUE_BUFFERS,
                        ITEMS)
                && Encodings.isOneLayer(layout.numbers(LAYERS), nullable)
                && (!nullable || (levels != null && levels.buffers() == 1 && levels.bits() == Short.SIZE))
                && layout.number(ITEMS) == rows
                && layout.number(VALUE_BUFFERS) == valueBuffers
                && buffers.count() == (hasDictionary ? DICTIONARY : CHUNKS) + 1
                && buffers.sizes()[INDEX] <= (long) rows * Short.BYTES;
        Dictionary dictionary = hasDictionary
                ? Dictionary.of(layout.child(DICTIONARY_ENCODING), layout.number(DICTIONARY_ITEMS), shape)
                : null;
        if (!known || (hasDictionary && (numbers == null || dictionary == null))) {
            return null;
        }
        Values values = dictionary != null
                ? lookedUp(requireNonNull(numbers), dictionary)
                : stored(layout.child(VALUE_ENCODING), numbers, shape);
        return values == null ? null : new ChunkedPage(buffers, rows, levels, valueBuffers, values, dictionary);
    }

    private static @Nullable Values stored(Proto encoding, @Nullable Numbers numbers, Shape shape) {
        if (shape.varies()) {
            Encodings.Varying varying = Encodings.varying(encoding);
            return varying == null ? null : (in, from, to, out) -> putVarying(varying, in, from, to, out);
        }
        if (shape.bytes() > 0 && Encodings.flatBits(encoding) == shape.bits()) {
            return (in, from, to, out) -> {
                in.require((long) in.count() * shape.bytes());
                out.putFixed(in.bytes(), in.start() + from * shape.bytes(), to - from);
            };
        }
        return numbers == null || numbers.bits() != shape.bits()
                ? null
                : (in, from, to, out) -> out.putNumbers(in.numbers(numbers, from, to), from, to);
    }

    /** The buffer starts with the offset of each value within it, and of the last one's end. */
    private static void putVarying(Encodings.Varying varying, Chunk.Part in, int from, int to, VectorSink out) {
        int width = varying.offsetBytes();
        in.require((in.count() + 1L) * width);
        int start = Words.getInt(in.bytes(), in.start() + from * width, width);
        if (start < (in.count() + 1L) * width) {
            throw new MalformedException("a value lies among the offsets of its chunk");
        }
        for (int row = from; row < to; row++) {
            int end = Words.getInt(in.bytes(), in.start() + (row + 1) * width, width);
            in.require(end);
            varying.symbols().expand(in.bytes(), in.start() + start, in.start() + end, out);
            start = end;
        }
    }

    private static Values lookedUp(Numbers indexes, Dictionary dictionary) {
        return (in, from, to, out) -> dictionary.put(in.numbers(indexes, from, to), from, to, out);
    }

    /** An entry has a chunk's size in words of 8 bytes, less one, above the logarithm of its row count. */
    @Override
    public void load(FileWindow file) throws IOException {
        if (firstRows.length > 0) {
            return;
        }
        byte[] index = buffers.read(file, INDEX);
        int chunks = index.length / Short.BYTES;
        int[] starts = new int[chunks + 1];
        int[] places = new int[chunks + 1];
        for (int i = 0; i < chunks; i++) {
            int entry = Words.getInt(index, i * Short.BYTES, Short.BYTES);
            places[i + 1] = Words.size(places[i] + ((entry >>> 4) + 1L) * Long.BYTES);
            starts[i + 1] = i + 1 == chunks ? rows : Words.size((long) starts[i] + (1 << (entry & 0xf)));
        }
        if (chunks == 0
                || starts[chunks - 1] >= rows
                || rows - starts[chunks - 1] > CHUNK_ROWS_MAX
                || places[chunks] != buffers.sizes()[CHUNKS]) {
            throw new MalformedException("the index of a page does not fit the page");
        }
        if (dictionary != null) {
            dictionary.load(buffers.read(file, DICTIONARY));
        }
        offsets = places;
        firstRows = starts;
    }

    @Override
    public long heldBytes() {
        return Symbols.HELD_BYTES
                + 2L * Integer.BYTES * offsets.length
                + (dictionary == null ? 0 : dictionary.heldBytes());
    }

    @Override
    public int blockOf(int row) {
        // In most pages all chunks have as many rows as the first.
        int guess = Math.min(row / firstRows[1], firstRows.length - 2);
        if (firstRows[guess] <= row && row < firstRows[guess + 1]) {
            return guess;
        }
        int found = Arrays.binarySearch(firstRows, row);
        return found >= 0 ? found : -found - 2;
    }

    @Override
    public int firstRow(int block) {
        return firstRows[block];
    }

    @Override
    public long offset(int block) {
        return buffers.offsets()[CHUNKS] + offsets[block];
    }

    @Override
    public void enter(byte[] bytes, int start, int block, Chunk chunk) {
        chunk.enter(
                bytes,
                start,
                offsets[block + 1] - offsets[block],
                firstRows[block + 1] - firstRows[block],
                levels != null,
                valueBuffers);
    }

    @Override
    public void decode(byte[] bytes, int start, Chunk chunk, int from, int to, VectorSink out) {
        if (levels != null) {
            long[] marks = chunk.levels().numbers(levels, from, to);
            for (int row = from; row < to; row++) {
                if (marks[row] != 0) {
                    out.markNull(row - from);
                }
            }
        }
        values.put(chunk.values(), from, to, out);
    }
}
