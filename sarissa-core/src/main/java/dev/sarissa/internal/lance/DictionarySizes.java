package dev.sarissa.internal.lance;

import dev.sarissa.internal.data.Layouts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Keeps the dictionaries of pages small. A large batch becomes one page, which Lance gives a dictionary if at most half
 * of its values are distinct. A read of any row then holds all those values on the heap.
 */
final class DictionarySizes {
    private static final long BYTES_MAX = 8 << 20;
    private static final int DEFAULT_DIVISOR = 2;

    private DictionarySizes() {}

    /** A stored field whose strings and binaries get no large dictionary in batches of the size of the first. */
    static Field bound(Field stored, FieldVector first) {
        if (Layouts.isPackedBytes(first)) {
            int count = first.getValueCount();
            long divisor = count == 0 ? 0 : (Layouts.start(first, count) - Layouts.start(first, 0)) / BYTES_MAX;
            return divisor > DEFAULT_DIVISOR
                    ? StoredFields.with(stored, Map.of("lance-encoding:dict-divisor", Long.toString(divisor)))
                    : stored;
        }
        List<Field> children = new ArrayList<>(stored.getChildren());
        List<FieldVector> vectors = first.getChildrenFromFields();
        for (int i = 0; i < vectors.size(); i++) {
            children.set(i, bound(children.get(i), vectors.get(i)));
        }
        return children.isEmpty() ? stored : new Field(stored.getName(), stored.getFieldType(), children);
    }
}
