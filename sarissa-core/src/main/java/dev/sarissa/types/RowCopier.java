package dev.sarissa.types;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Copies runs of rows between vectors of the same type, under any allocators. Arrow's own copying of nested values
 * matches children by name and does not know every type. What a null list or struct hides is not copied.
 */
public final class RowCopier {
    private RowCopier() {}

    /** An empty batch that takes little memory until rows are copied into it. */
    public static VectorSchemaRoot newBatch(Schema schema, BufferAllocator allocator) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator);
        batch.getFieldVectors().forEach(vector -> vector.setInitialCapacity(Byte.SIZE));
        return batch;
    }

    /**
     * Copies {@code count} rows from {@code start} to the rows from {@code at}, column by column. Rows must be written
     * in ascending order, and the caller sets the target's row count after the last of them.
     */
    public static void copy(VectorSchemaRoot from, int start, int count, VectorSchemaRoot to, int at) {
        for (int i = 0; i < to.getFieldVectors().size(); i++) {
            copy(from.getVector(i), start, count, to.getVector(i), at);
        }
    }

    /** The same for one column. */
    public static void copy(FieldVector from, int start, int count, FieldVector to, int at) {
        if (count == 0 || to instanceof NullVector) {
            return;
        }
        if (to instanceof BaseFixedWidthVector fixed && !(to instanceof BitVector)) {
            copyValidity(from, start, count, to, at);
            long width = fixed.getTypeWidth();
            to.getDataBuffer().setBytes(at * width, from.getDataBuffer(), start * width, count * width);
        } else if (to instanceof BaseVariableWidthVector bytes) {
            copyBytes((BaseVariableWidthVector) from, start, count, bytes, at);
        } else if (to instanceof StructVector struct) {
            copyStructs((StructVector) from, start, count, struct, at);
        } else if (to instanceof FixedSizeListVector list) {
            copyFixedLists((FixedSizeListVector) from, start, count, list, at);
        } else if (to instanceof ListVector || to instanceof LargeListVector) {
            copyLists(from, start, count, to, at);
        } else {
            for (int i = 0; i < count; i++) {
                to.copyFromSafe(start + i, at + i, from);
            }
        }
    }

    private static void copyValidity(FieldVector from, int start, int count, FieldVector to, int at) {
        while (to.getValueCapacity() < at + count) {
            to.reAlloc();
        }
        ArrowBuf source = from.getValidityBuffer();
        ArrowBuf target = to.getValidityBuffer();
        int done = 0;
        if (start % Byte.SIZE == 0 && at % Byte.SIZE == 0) {
            target.setBytes(at / Byte.SIZE, source, start / Byte.SIZE, count / Byte.SIZE);
            done = count - count % Byte.SIZE;
        }
        for (int i = done; i < count; i++) {
            BitVectorHelper.setValidityBit(target, at + i, BitVectorHelper.get(source, start + i));
        }
    }

    /** How many slots from {@code start} on are not null, up to {@code count}. */
    private static int validRun(FieldVector vector, int start, int count) {
        ArrowBuf validity = vector.getValidityBuffer();
        int run = 0;
        while (run < count && BitVectorHelper.get(validity, start + run) == 1) {
            run++;
        }
        return run;
    }

    private static void copyBytes(
            BaseVariableWidthVector from, int start, int count, BaseVariableWidthVector to, int at) {
        for (int done = 0; done < count; ) {
            int run = validRun(from, start + done, count - done);
            if (run == 0) {
                to.copyFromSafe(start + done, at + done, from);
            } else {
                copyValidBytes(from, start + done, run, to, at + done);
            }
            done += Math.max(1, run);
        }
    }

    /** Copies strings or binaries of which none is null. The source may have offsets of either width. */
    static void copyValidBytes(FieldVector from, int start, int count, BaseVariableWidthVector to, int at) {
        while (to.getValueCapacity() < at + count) {
            to.reallocValidityAndOffsetBuffers();
        }
        to.fillEmpties(at);
        ArrowBuf offsets = from.getOffsetBuffer();
        int width = Layouts.offsetBytes(from);
        long first = Layouts.number(offsets, start, width);
        long bytes = Layouts.number(offsets, start + count, width) - first;
        int target = to.getStartOffset(at);
        if (to.getDataBuffer().capacity() < target + bytes) {
            to.reallocDataBuffer(target + bytes);
        }
        to.getDataBuffer().setBytes(target, from.getDataBuffer(), first, bytes);
        for (int i = 1; i <= count; i++) {
            int end = Math.toIntExact(target + Layouts.number(offsets, start + i, width) - first);
            to.getOffsetBuffer().setInt((long) (at + i) * Integer.BYTES, end);
        }
        copyValidity(from, start, count, to, at);
        to.setLastSet(at + count - 1);
    }

    private static void copyStructs(StructVector from, int start, int count, StructVector to, int at) {
        int done = 0;
        while (done < count) {
            int run = validRun(from, start + done, count - done);
            for (int i = 0; i < run; i++) {
                to.setIndexDefined(at + done + i);
            }
            for (int i = 0; i < to.size(); i++) {
                copy(child(from, i), start + done, run, child(to, i), at + done);
            }
            done += run;
            if (done < count) {
                setNull(to, at + done++);
            }
        }
    }

    private static void setNull(FieldVector vector, int slot) {
        if (vector instanceof LargeListVector list) {
            // Its own setNull walks back over all the nulls before this one.
            list.startNewValue(slot);
            BitVectorHelper.unsetBit(list.getValidityBuffer(), slot);
            return;
        }
        vector.setNull(slot);
        if (vector instanceof StructVector struct) {
            for (int i = 0; i < struct.size(); i++) {
                setNull(child(struct, i), slot);
            }
        }
    }

    private static FieldVector child(StructVector struct, int index) {
        return (FieldVector) struct.getChildByOrdinal(index);
    }

    private static void copyFixedLists(FixedSizeListVector from, int start, int count, FixedSizeListVector to, int at) {
        int size = to.getListSize();
        copy(from.getDataVector(), start * size, count * size, to.getDataVector(), Math.multiplyExact(at, size));
        for (int i = 0; i < count; i++) {
            if (from.isNull(start + i)) {
                to.setNull(at + i);
            } else {
                to.setNotNull(at + i);
            }
        }
    }

    private static void copyLists(FieldVector from, int start, int count, FieldVector to, int at) {
        for (int done = 0; done < count; ) {
            int run = validRun(from, start + done, count - done);
            if (run == 0) {
                setNull(to, at + done++);
                continue;
            }
            int first = Math.toIntExact(Layouts.start(from, start + done));
            int items = Math.toIntExact(Layouts.start(from, start + done + run) - first);
            copy(Layouts.items(from), first, items, Layouts.items(to), Layouts.addList(to, at + done, 0));
            for (int end = done + run; done < end; done++) {
                Layouts.addList(to, at + done, (int) Layouts.length(from, start + done));
            }
        }
    }
}
