package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.object.MalformedException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Lance's full-zip layout, for wide values. Each row is a block: a byte that marks a null if the page has any, the
 * value's length if that varies, and the value. Rows that vary in size have an index of their offsets.
 */
final class ZippedPage implements Page {
    private static final int LEVEL_BITS = 2;
    private static final int VALUE_BITS = 3;
    private static final int LENGTH_BITS = 4;
    private static final int ITEMS = 5;
    private static final int VISIBLE_ITEMS = 6;
    private static final int VALUE_ENCODING = 7;
    private static final int LAYERS = 8;

    private static final int ROWS = 0;
    private static final int INDEX = 1;

    private final Extents buffers;
    private final int rows;
    private final int markBytes;
    private final int valueBytes;
    private final Encodings.@Nullable Varying varying;
    private byte[] index = {};
    private int entryBytes;

    private ZippedPage(Extents buffers, int rows, int markBytes, int valueBytes, Encodings.@Nullable Varying varying) {
        this.buffers = buffers;
        this.rows = rows;
        this.markBytes = markBytes;
        this.valueBytes = valueBytes;
        this.varying = varying;
    }

    static @Nullable Page of(Proto layout, Extents buffers, int rows, Shape shape) {
        int markBytes = layout.number(LEVEL_BITS) == 0 ? 0 : 1;
        Proto encoding = layout.child(VALUE_ENCODING);
        Encodings.Varying varying = shape.varies() ? Encodings.varying(encoding) : null;
        boolean fits = varying != null
                ? layout.number(LENGTH_BITS) == (long) varying.offsetBytes() * Byte.SIZE
                        && buffers.count() == INDEX + 1
                        && buffers.sizes()[INDEX] % (rows + 1L) == 0
                        && Words.isWidth(buffers.sizes()[INDEX] / (rows + 1L))
                : shape.bytes() > 0
                        && Encodings.flatBits(encoding) == shape.bits()
                        && buffers.count() == ROWS + 1
                        && buffers.sizes()[ROWS] == (long) rows * (markBytes + shape.bytes());
        boolean known =
                layout.hasOnly(LEVEL_BITS, VALUE_BITS, LENGTH_BITS, ITEMS, VISIBLE_ITEMS, VALUE_ENCODING, LAYERS)
                        && layout.number(LEVEL_BITS) == markBytes
                        && Encodings.isOneLayer(layout.numbers(LAYERS), markBytes > 0)
                        && layout.number(ITEMS) == rows;
        return fits && known ? new ZippedPage(buffers, rows, markBytes, shape.bytes(), varying) : null;
    }

    @Override
    public void load(FileWindow file) throws IOException {
        if (varying != null && index.length == 0) {
            byte[] read = buffers.read(file, INDEX);
            entryBytes = read.length / (rows + 1);
            if (!Words.ascend(read, 0, entryBytes, rows + 1, buffers.sizes()[ROWS])) {
                throw new MalformedException("the index of a page does not fit the page");
            }
            index = read;
        }
    }

    @Override
    public long heldBytes() {
        return Symbols.HELD_BYTES + (long) index.length;
    }

    @Override
    public int blockOf(int row) {
        return row;
    }

    @Override
    public int firstRow(int block) {
        return block;
    }

    @Override
    public long offset(int block) {
        return buffers.offsets()[ROWS]
                + (varying == null
                        ? (long) block * (markBytes + valueBytes)
                        : Words.get(index, block * entryBytes, entryBytes));
    }

    @Override
    public boolean isVerbatim() {
        return varying == null && markBytes == 0;
    }

    @Override
    public void enter(byte[] bytes, int start, int block, Chunk chunk) {
        if (varying == null) {
            return;
        }
        long size = offset(block + 1) - offset(block) - markBytes;
        int width = varying.offsetBytes();
        if (size < 0
                || (!isNull(bytes, start)
                        && (size < width || Words.get(bytes, start + markBytes, width) != size - width))) {
            throw new MalformedException("a value's length is not that in the index of its page");
        }
    }

    private boolean isNull(byte[] bytes, int start) {
        return markBytes > 0 && bytes[start] != 0;
    }

    @Override
    public void decode(byte[] bytes, int start, Chunk chunk, int from, int to, VectorSink out) {
        int at = start + markBytes;
        if (isNull(bytes, start)) {
            out.putNulls(1);
        } else if (varying == null) {
            out.putFixed(bytes, at, 1);
        } else {
            int value = at + varying.offsetBytes();
            varying.symbols().expand(bytes, value, value + Words.getInt(bytes, at, varying.offsetBytes()), out);
        }
    }
}
