package dev.sarissa.internal.file;

import dev.sarissa.InvalidInputException;
import dev.sarissa.types.Layouts;
import org.apache.arrow.vector.FieldVector;

/** Refuses a string or binary that could be written but not read back: readers count a page's bytes in 31 bits. */
public final class ValueSizes {
    private static final long BYTES_MAX = 1 << 30;

    private ValueSizes() {}

    /** Checks a column's values at every depth. It looks at each only if all together are too large. */
    public static void check(String column, FieldVector vector) {
        vector.getChildrenFromFields().forEach(child -> check(column, child));
        int count = vector.getValueCount();
        if (!Layouts.isPackedBytes(vector) || count == 0 || Layouts.start(vector, count) <= BYTES_MAX) {
            return;
        }
        for (int i = 0; i < count; i++) {
            long bytes = Layouts.length(vector, i);
            if (bytes > BYTES_MAX) {
                throw new InvalidInputException(
                        "Column '%s' has a value of %d bytes, and the limit is %d. Split it over several rows."
                                .formatted(column, bytes, BYTES_MAX));
            }
        }
    }
}
