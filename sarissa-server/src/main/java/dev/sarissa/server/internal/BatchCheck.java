package dev.sarissa.server.internal;

import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;

/**
 * Checks that a batch's lengths and offsets stay within its buffers, which native code takes on trust, and that its
 * text is UTF-8. Arrow's own validator throws on fixed-size lists and on half floats. Types that no table can store
 * pass here, and are refused by name before they are read.
 */
final class BatchCheck {
    private BatchCheck() {}

    /** Throws an unchecked exception that says what is wrong. */
    static void check(VectorSchemaRoot batch) {
        require(batch.getRowCount() >= 0, "its row count is negative");
        batch.getFieldVectors().forEach(vector -> check(vector, batch.getRowCount()));
    }

    private static void check(FieldVector vector, long needed) {
        long count = vector.getValueCount();
        require(count >= needed, "a column is too short");
        if (count == 0 || vector instanceof NullVector) {
            return;
        }
        List<FieldVector> children = vector.getChildrenFromFields();
        if (vector instanceof BaseFixedWidthVector fixed) {
            requireBits(vector.getDataBuffer(), count * (fixed instanceof BitVector ? 1 : 8L * fixed.getTypeWidth()));
        } else if (vector instanceof BaseVariableWidthVector || vector instanceof BaseLargeVariableWidthVector) {
            long end = lastOffset(vector, vector instanceof BaseLargeVariableWidthVector);
            require(end <= vector.getDataBuffer().capacity(), "an offset is beyond its buffer");
        } else if (vector instanceof ListVector || vector instanceof LargeListVector) {
            check(children.get(0), lastOffset(vector, vector instanceof LargeListVector));
        } else if (vector instanceof FixedSizeListVector list) {
            check(children.get(0), count * list.getListSize());
        } else if (vector instanceof StructVector) {
            children.forEach(child -> check(child, count));
        } else {
            return;
        }
        requireBits(vector.getValidityBuffer(), count);
        if (vector instanceof BaseVariableWidthVector text) {
            text.validateScalars();
        } else if (vector instanceof BaseLargeVariableWidthVector text) {
            text.validateScalars();
        }
    }

    private static long lastOffset(FieldVector vector, boolean large) {
        ArrowBuf offsets = vector.getOffsetBuffer();
        long count = vector.getValueCount() + 1L;
        requireBits(offsets, count * (large ? Long.SIZE : Integer.SIZE));
        long last = 0;
        for (long i = 0; i < count; i++) {
            long offset = large ? offsets.getLong(i * Long.BYTES) : offsets.getInt(i * Integer.BYTES);
            require(offset >= last, "its offsets do not rise");
            last = offset;
        }
        return last;
    }

    private static void requireBits(ArrowBuf buffer, long bits) {
        require(bits >= 0 && (bits + 7) / 8 <= buffer.capacity(), "a buffer is too short");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
