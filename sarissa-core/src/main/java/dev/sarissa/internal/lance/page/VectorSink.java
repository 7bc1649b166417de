package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.object.MalformedException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/** Collects a known number of values, in order, for a vector of some {@link Shape}. A null has a value too. */
final class VectorSink implements AutoCloseable {
    /** However wide the first values are, no more than this is set aside for the rest. */
    private static final int FORESEEN_BYTES_MAX = 12 << 20;

    private final Shape shape;
    private final int total;
    private final BufferAllocator allocator;
    private final BufferSink data;
    private final BufferSink offsets;
    private final BitSet nulls = new BitSet();
    private final BitSet falses = new BitSet();
    private int rows;

    VectorSink(Shape shape, int total, BufferAllocator allocator) {
        this.shape = shape;
        this.total = total;
        this.allocator = allocator;
        data = new BufferSink(allocator, this::dataBytes);
        offsets = new BufferSink(allocator, size -> (total + 1L) * shape.offsetBytes());
        if (shape.varies()) {
            offsets.putWord(0, shape.offsetBytes());
        }
    }

    private long dataBytes(long soFar) {
        if (!shape.varies()) {
            return (long) total * shape.bytes();
        }
        double rest = 1.03 * soFar * (total - rows) / Math.max(1, rows);
        return soFar + (long) Math.min(FORESEEN_BYTES_MAX, rest);
    }

    /** Marks a value that is yet to be put as null. The next one is 0. */
    void markNull(int ahead) {
        nulls.set(rows + ahead);
    }

    void putNulls(int count) {
        nulls.set(rows, rows + count);
        byte[] zeros = new byte[shape.bytes()];
        for (int i = 0; i < count; i++) {
            putValue(zeros, 0, zeros.length);
        }
    }

    /** Puts booleans, or values of up to 8 bytes. */
    void putNumbers(long[] numbers, int from, int to) {
        int width = shape.bytes();
        if (width == 0) {
            for (int i = from; i < to; i++) {
                falses.set(rows + i - from, numbers[i] == 0);
            }
        } else {
            byte[] stage = data.reserve((to - from) * width);
            int at = data.position();
            if (width == Long.BYTES) {
                for (int i = 0; i < to - from; i++) {
                    Words.setLong(stage, at + i * Long.BYTES, numbers[from + i]);
                }
            } else if (width == Integer.BYTES) {
                for (int i = 0; i < to - from; i++) {
                    Words.set(stage, at + i * Integer.BYTES, Integer.BYTES, numbers[from + i]);
                }
            } else {
                for (int i = 0; i < to - from; i++) {
                    Words.set(stage, at + i * width, width, numbers[from + i]);
                }
            }
            data.advanceTo(at + (to - from) * width);
        }
        rows += to - from;
    }

    /** Puts values of a fixed size that lie side by side. */
    void putFixed(byte[] from, int start, int count) {
        data.put(from, start, count * shape.bytes());
        rows += count;
    }

    /** The place of the next values of a fixed size, which the caller must fill. */
    ByteBuffer claimFixed(int count) {
        rows += count;
        return data.claim(Words.size((long) count * shape.bytes()));
    }

    void putValue(byte[] from, int start, int length) {
        data.put(from, start, length);
        endValue();
    }

    /** Where the bytes of the next value go, up to {@link #endValue}. */
    BufferSink data() {
        return data;
    }

    void endValue() {
        rows++;
        if (shape.varies()) {
            offsets.putWord(data.size(), shape.offsetBytes());
        }
    }

    void loadInto(FieldVector vector) {
        if (rows != total || (shape.offsetBytes() == Integer.BYTES && data.size() > Integer.MAX_VALUE)) {
            throw new MalformedException(
                    "%d values of %d bytes are no batch of %d".formatted(rows, data.size(), total));
        }
        ArrowFieldNode node = new ArrowFieldNode(total, nulls.cardinality());
        try (ArrowBuf valid = complement(nulls, total)) {
            if (vector instanceof FixedSizeListVector list) {
                int items = Words.size((long) total * list.getListSize());
                list.loadFieldBuffers(node, List.of(valid));
                try (ArrowBuf allValid = complement(new BitSet(), items)) {
                    list.getDataVector()
                            .loadFieldBuffers(new ArrowFieldNode(items, 0), List.of(allValid, data.finish()));
                }
            } else if (shape.varies()) {
                vector.loadFieldBuffers(node, List.of(valid, offsets.finish(), data.finish()));
            } else if (shape.bytes() > 0) {
                vector.loadFieldBuffers(node, List.of(valid, data.finish()));
            } else {
                try (ArrowBuf values = complement(falses, total)) {
                    vector.loadFieldBuffers(node, List.of(valid, values));
                }
            }
        }
    }

    private ArrowBuf complement(BitSet unset, int bits) {
        int size = BitVectorHelper.getValidityBufferSize(bits);
        byte[] start = unset.toByteArray();
        for (int i = 0; i < start.length; i++) {
            start[i] = (byte) ~start[i];
        }
        ArrowBuf buffer = allocator.buffer(size).setOne(0L, size).writerIndex(size);
        buffer.setBytes(0, start);
        return buffer;
    }

    @Override
    public void close() {
        data.close();
        offsets.close();
    }
}
