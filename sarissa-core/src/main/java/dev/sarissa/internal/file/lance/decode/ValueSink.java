package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.file.lance.range.FileBytes;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.jspecify.annotations.Nullable;

/** Collects the values of a leaf, in order. A null has a value too, and the caller knows which are null. */
public final class ValueSink {
    private final ValueShape shape;
    private final Decoding decoding;
    private final BufferSink data;
    private final BufferSink offsets;
    private final BitSet falses = new BitSet(0);

    /** For each fixed-size list of the shape, the items that are null. */
    private final BitSet[] nullItems;

    private final int width;
    private final int offsetBytes;
    private final long scalarsPerValue;
    private long scalars;

    /** Makes a sink for about this many values, of about this many bytes in all if their sizes vary. */
    public ValueSink(ValueShape shape, long likelyValues, long likelyBytes, Decoding decoding) {
        this.shape = shape;
        this.decoding = decoding;
        width = shape.bits() / Byte.SIZE;
        offsetBytes = shape.offsetBytes();
        scalarsPerValue = shape.scalars();
        data = decoding.sink(shape.varies() ? likelyBytes : likelyValues * scalarsPerValue * width);
        offsets = decoding.sink((likelyValues + 1) * offsetBytes);
        nullItems = new BitSet[shape.sizes().size()];
        Arrays.setAll(nullItems, depth -> new BitSet(0));
        if (shape.varies()) {
            offsets.putWord(0, offsetBytes);
        }
    }

    public ValueShape shape() {
        return shape;
    }

    /** How many whole values it has. */
    public long count() {
        return scalarsPerValue == 1 ? scalars : scalars / scalarsPerValue;
    }

    /** Puts scalars of a fixed size, from the {@code first} of those in a slice on. Booleans are packed in bits. */
    public void putScalars(Slice from, long first, long count) {
        if (width == 0) {
            from.markZeros(first, count, falses, scalars);
        } else {
            from.require(first * width, count * width);
            data.put(from.bytes(), from.start() + (int) (first * width), (int) (count * width));
        }
        scalars += count;
    }

    /** Puts scalars of a fixed size that lie side by side in a file. */
    public void putScalars(FileBytes in, long offset, long count) {
        if (width == 0) {
            putScalars(Slice.of(in.copy(offset, (count + Byte.SIZE - 1) / Byte.SIZE)), 0, count);
        } else {
            data.put(in, offset, count * width);
            scalars += count;
        }
    }

    /** Puts scalars for nulls: zeros, or empty values. */
    public void putBlanks(long count) {
        if (shape.varies()) {
            for (long i = 0; i < count; i++) {
                endValue();
            }
            return;
        }
        data.fill((byte) 0, count * width);
        if (shape.bits() == 1) {
            falses.set(Words.size(scalars), Words.size(scalars + count));
        }
        scalars += count;
    }

    /**
     * Marks items of the fixed-size lists at some depth, from the next to be put on, as null where their bits are 0.
     *
     * @param validity null if all of them are null
     */
    public void markNullItems(int depth, @Nullable Slice validity, long first, long count) {
        long next = scalars;
        for (int inner = depth + 1; inner < nullItems.length; inner++) {
            next /= shape.sizes().get(inner);
        }
        if (validity == null) {
            decoding.budget().spend(count / Byte.SIZE);
            nullItems[depth].set(Words.size(next), Words.size(next + count));
        } else {
            validity.markZeros(first, count, nullItems[depth], next);
        }
    }

    /** An array for {@link #endValuesAt}. */
    public int[] ends() {
        return decoding.scratch().ints();
    }

    /** Where bytes go that the caller then counts, by {@link #endValue} or {@link #endScalars}. */
    public BufferSink data() {
        return data;
    }

    /** Ends a value whose size varies. */
    public void endValue() {
        endValueAt(data.size());
    }

    /** Ends a value at some offset of {@link #data}, whose bytes may be yet to come. */
    public void endValueAt(long offset) {
        offsets.putWord(offset, offsetBytes);
        scalars++;
    }

    /** Ends many such values, each at its number in an array plus a shift. */
    public void endValuesAt(int[] ends, int count, long shift) {
        byte[] stage = offsets.reserve(count * offsetBytes);
        int at = offsets.position();
        if (offsetBytes == Integer.BYTES) {
            for (int i = 0; i < count; i++) {
                Words.set(stage, at + i * Integer.BYTES, Integer.BYTES, ends[i] + shift);
            }
        } else {
            for (int i = 0; i < count; i++) {
                Words.setLong(stage, at + i * Long.BYTES, ends[i] + shift);
            }
        }
        offsets.advanceTo(at + count * offsetBytes);
        scalars += count;
    }

    public void endScalars(int count) {
        scalars += count;
    }

    /** Makes an empty vector hold the values, of which those with a bit in {@code validity} are not null. */
    public void loadInto(FieldVector vector, int count, ArrowBuf validity) {
        if (scalars != count * scalarsPerValue || (offsetBytes == Integer.BYTES && data.size() > Integer.MAX_VALUE)) {
            throw new MalformedException("a column has the wrong number of values for its rows");
        }
        FieldVector target = vector;
        ArrowBuf valid = validity;
        int slots = count;
        for (int depth = 0; depth < nullItems.length; depth++) {
            target.loadFieldBuffers(new ArrowFieldNode(slots, 0), List.of(valid));
            target = target.getChildrenFromFields().get(0);
            slots = Words.size((long) slots * shape.sizes().get(depth));
            valid = decoding.allBut(nullItems[depth], slots);
        }
        ArrowFieldNode node = new ArrowFieldNode(slots, 0);
        if (shape.varies()) {
            target.loadFieldBuffers(node, List.of(valid, offsets.finish(), data.finish()));
        } else if (shape.bits() > 0) {
            target.loadFieldBuffers(node, List.of(valid, width > 0 ? data.finish() : decoding.allBut(falses, slots)));
        } else {
            target.setValueCount(slots);
        }
    }
}
