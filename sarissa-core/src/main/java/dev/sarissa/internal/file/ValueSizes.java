package dev.sarissa.internal.file;

import dev.sarissa.InvalidInputException;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;

/** Refuses a string or binary that could be written but not read back: readers count a page's bytes in 31 bits. */
public final class ValueSizes {
    private static final long BYTES_MAX = 1 << 30;

    private ValueSizes() {}

    /** Checks a column's values at every depth. It looks at each only if all together are too large. */
    public static void check(String column, FieldVector vector) {
        vector.getChildrenFromFields().forEach(child -> check(column, child));
        int count = vector.getValueCount();
        if (!hasOffsets(vector) || count == 0 || offset(vector, count) <= BYTES_MAX) {
            return;
        }
        for (int i = 0; i < count; i++) {
            long bytes = offset(vector, i + 1) - offset(vector, i);
            if (bytes > BYTES_MAX) {
                throw new InvalidInputException(
                        "Column '%s' has a value of %d bytes, and the limit is %d. Split it over several rows."
                                .formatted(column, bytes, BYTES_MAX));
            }
        }
    }

    /** Whether a vector has strings or binaries one after another. */
    public static boolean hasOffsets(FieldVector vector) {
        return vector instanceof BaseVariableWidthVector || vector instanceof BaseLargeVariableWidthVector;
    }

    /** Where a value starts in such a vector, or among the items of a list. */
    public static long offset(FieldVector vector, long index) {
        return vector instanceof BaseVariableWidthVector || vector instanceof ListVector
                ? vector.getOffsetBuffer().getInt(index * Integer.BYTES)
                : vector.getOffsetBuffer().getLong(index * Long.BYTES);
    }
}
