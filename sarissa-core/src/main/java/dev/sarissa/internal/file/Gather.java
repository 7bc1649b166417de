package dev.sarissa.internal.file;

import dev.sarissa.types.Casts;
import dev.sarissa.types.Layouts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.jspecify.annotations.Nullable;

/**
 * Fills a vector with runs of other vectors of its type.
 *
 * <p>It copies buffers a run at a time. Arrow's own {@code copyFrom} goes value by value, and does not keep nulls
 * inside nested types.
 */
public final class Gather {
    private final FieldVector target;
    private final Sources from;
    private final List<FieldVector> sources;
    private final Runs runs;
    private final List<ArrowBuf> buffers = new ArrayList<>();

    private Gather(FieldVector target, Sources from, Runs runs) {
        this.target = target;
        this.from = from;
        this.sources = from.vectors;
        this.runs = runs;
    }

    /** Vectors of one type that no longer change. What copies learn of them is kept for the next. It is for one thread at a time. */
    public static final class Sources {
        private final List<FieldVector> vectors;
        private final Map<Integer, Sources> children = new HashMap<>();
        private @Nullable Boolean hasNoNull;

        public Sources(List<FieldVector> vectors) {
            this.vectors = vectors;
        }

        private boolean hasNoNull() {
            if (hasNoNull == null) {
                hasNoNull = vectors.stream().allMatch(Gather::hasNoNull);
            }
            return hasNoNull;
        }

        private Sources child(int index) {
            return children.computeIfAbsent(
                    index,
                    unused -> new Sources(vectors.stream()
                            .map(vector -> vector.getChildrenFromFields().get(index))
                            .toList()));
        }
    }

    /** Replaces the content of {@code target} with a copy of these runs. */
    public static void copy(List<FieldVector> sources, Runs runs, FieldVector target) {
        copy(new Sources(sources), runs, target);
    }

    /** The same, for many copies from the same vectors. */
    public static void copy(Sources sources, Runs runs, FieldVector target) {
        Gather gather = new Gather(target, sources, runs);
        try {
            gather.fill();
        } finally {
            gather.buffers.forEach(ArrowBuf::close);
        }
    }

    /** Replaces the content of {@code target} with nulls. */
    public static void nulls(int count, FieldVector target) {
        Runs runs = new Runs();
        runs.add(Runs.NULLS, 0, count);
        copy(List.of(), runs, target);
    }

    /** Fills {@code target} with the field that these names lead to, which is null wherever a struct around it is. */
    public static void nested(FieldVector struct, List<String> names, FieldVector target) {
        List<FieldVector> withNulls = new ArrayList<>();
        FieldVector field = struct;
        for (String name : names) {
            if (field.getNullCount() > 0) {
                withNulls.add(field);
            }
            field = ((StructVector) field).getChild(name);
        }
        if (withNulls.isEmpty()) {
            Casts.share(field, target);
            return;
        }
        Runs runs = new Runs();
        for (int row = 0; row < struct.getValueCount(); row++) {
            boolean isNull = false;
            for (FieldVector around : withNulls) {
                isNull |= around.isNull(row);
            }
            runs.add(isNull ? Runs.NULLS : 0, row, 1);
        }
        copy(List.of(field), runs, target);
    }

    private void fill() {
        if (target instanceof NullVector) {
            target.setValueCount(runs.values());
            return;
        }
        copyValidity();
        Runs childRuns = runs;
        if (target instanceof BitVector) {
            copyBits(FieldVector::getDataBuffer);
        } else if (target instanceof BaseFixedWidthVector fixed) {
            copyFixed(fixed.getTypeWidth());
        } else if (Layouts.isPackedBytes(target)) {
            copyBytes(target instanceof BaseVariableWidthVector ? Integer.BYTES : Long.BYTES);
        } else if (target instanceof ListVector) {
            childRuns = copyOffsets(Integer.BYTES);
        } else if (target instanceof LargeListVector) {
            childRuns = copyOffsets(Long.BYTES);
        } else if (target instanceof FixedSizeListVector list) {
            childRuns = scaled(list.getListSize());
        } else if (!(target instanceof StructVector)) {
            throw new IllegalStateException("Cannot copy values of " + target.getField());
        }
        target.loadFieldBuffers(new ArrowFieldNode(runs.values(), 0), buffers);
        List<FieldVector> children = target.getChildrenFromFields();
        for (int i = 0; i < children.size(); i++) {
            copy(from.child(i), childRuns, children.get(i));
        }
    }

    private ArrowBuf allocate(long bytes) {
        ArrowBuf buffer = LargeBuffers.SHARED.allocate(target.getAllocator(), bytes);
        buffers.add(buffer);
        return buffer.writerIndex(bytes);
    }

    private void copyValidity() {
        boolean dense = true;
        for (int run = 0; dense && run < runs.size(); run++) {
            dense = runs.source(run) != Runs.NULLS;
        }
        if (dense && from.hasNoNull()) {
            int bytes = BitVectorHelper.getValidityBufferSize(runs.values());
            allocate(bytes).setOne(0L, bytes);
        } else {
            copyBits(FieldVector::getValidityBuffer);
        }
    }

    private static boolean hasNoNull(FieldVector vector) {
        return BitVectorHelper.checkAllBitsEqualTo(vector.getValidityBuffer(), vector.getValueCount(), true);
    }

    private void copyBits(Function<FieldVector, ArrowBuf> buffer) {
        byte[] bits = new byte[BitVectorHelper.getValidityBufferSize(runs.values())];
        int at = 0;
        for (int run = 0; run < runs.size(); run++) {
            int end = at + runs.length(run);
            if (runs.source(run) != Runs.NULLS) {
                ArrowBuf from = buffer.apply(sources.get(runs.source(run)));
                int bit = runs.start(run);
                while (at < end) {
                    int count = Math.min(end - at, Byte.SIZE - Math.max(at & 7, bit & 7));
                    int chunk = from.getByte(bit >>> 3) >>> (bit & 7) & ((1 << count) - 1);
                    bits[at >>> 3] |= (byte) (chunk << (at & 7));
                    at += count;
                    bit += count;
                }
            }
            at = end;
        }
        allocate(bits.length).setBytes(0, bits);
    }

    private void copyFixed(int width) {
        ArrowBuf data = allocate((long) runs.values() * width);
        long at = 0;
        for (int run = 0; run < runs.size(); run++) {
            long bytes = (long) runs.length(run) * width;
            if (runs.source(run) == Runs.NULLS) {
                data.setZero(at, bytes);
            } else {
                data.setBytes(at, sources.get(runs.source(run)).getDataBuffer(), (long) runs.start(run) * width, bytes);
            }
            at += bytes;
        }
    }

    private void copyBytes(int offsetWidth) {
        long[] spans = rebaseOffsets(offsetWidth);
        long total = 0;
        for (int run = 0; run < runs.size(); run++) {
            total += spans[2 * run + 1];
        }
        ArrowBuf data = allocate(total);
        long at = 0;
        for (int run = 0; run < runs.size(); run++) {
            long bytes = spans[2 * run + 1];
            if (bytes > 0) {
                data.setBytes(at, sources.get(runs.source(run)).getDataBuffer(), spans[2 * run], bytes);
            }
            at += bytes;
        }
    }

    /** Writes the offsets, and returns the runs of list items that they refer to. */
    private Runs copyOffsets(int width) {
        long[] spans = rebaseOffsets(width);
        Runs items = new Runs();
        for (int run = 0; run < runs.size(); run++) {
            items.add(runs.source(run), Math.toIntExact(spans[2 * run]), Math.toIntExact(spans[2 * run + 1]));
        }
        return items;
    }

    /** Writes the offsets, and returns each run's first offset in its source and its length, in pairs. */
    private long[] rebaseOffsets(int width) {
        ArrowBuf offsets = allocate((runs.values() + 1L) * width);
        long[] spans = new long[2 * runs.size()];
        long end = 0;
        long at = 0;
        setOffset(offsets, width, at++, 0);
        for (int run = 0; run < runs.size(); run++) {
            int length = runs.length(run);
            if (runs.source(run) == Runs.NULLS) {
                for (int i = 0; i < length; i++) {
                    setOffset(offsets, width, at++, end);
                }
                continue;
            }
            ArrowBuf from = sources.get(runs.source(run)).getOffsetBuffer();
            long start = runs.start(run);
            long first = Layouts.number(from, start, width);
            for (int i = 1; i <= length; i++) {
                setOffset(offsets, width, at++, end + Layouts.number(from, start + i, width) - first);
            }
            spans[2 * run] = first;
            spans[2 * run + 1] = Layouts.number(from, start + length, width) - first;
            end += spans[2 * run + 1];
        }
        return spans;
    }

    private Runs scaled(int itemsPerValue) {
        Runs items = new Runs();
        for (int run = 0; run < runs.size(); run++) {
            items.add(
                    runs.source(run),
                    Math.multiplyExact(runs.start(run), itemsPerValue),
                    Math.multiplyExact(runs.length(run), itemsPerValue));
        }
        return items;
    }

    private static void setOffset(ArrowBuf offsets, int width, long index, long offset) {
        if (width == Integer.BYTES) {
            offsets.setInt(index * width, Math.toIntExact(offset));
        } else {
            offsets.setLong(index * width, offset);
        }
    }
}
