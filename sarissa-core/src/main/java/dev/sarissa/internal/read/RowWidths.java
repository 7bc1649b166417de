package dev.sarissa.internal.read;

import dev.sarissa.internal.data.WidthCollector;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.model.FileColumn;
import dev.sarissa.internal.model.Values;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Estimates how many bytes a row of each column takes in memory, so that batches can be bounded by bytes.
 *
 * <p>The type settles it for columns of fixed width. For the others a writer records it if a file has any wide column.
 * Failing that there are two hints, and each can mislead alone: a file's bytes per row include its other columns and are compressed, and the batches read so far may be unlike the
 * next.
 */
final class RowWidths {
    /**
     * Assumed of a column until a batch of it has been seen. One zone of an index then fits a batch, and a column whose
     * width was not worth recording overfills it at most four times.
     */
    private static final long UNSEEN_BYTES = WidthCollector.WIDE_BYTES / 4;

    /** A column that has proved narrow is still taken to be at least this fraction of its file. */
    private static final int FILE_SHARE_DIVISOR = 16;

    private static final long VARIABLE = -1;

    private final long[] fixed;
    private final AtomicLongArray seen;

    RowWidths(List<Column> columns) {
        fixed = columns.stream().mapToLong(column -> fixedBytes(column.field())).toArray();
        seen = new AtomicLongArray(fixed.length);
    }

    /** The estimate for the widest of a column's layers. */
    long of(int column, List<Values> layers) {
        if (fixed[column] != VARIABLE) {
            return fixed[column];
        }
        long widest = layers.isEmpty() ? Long.BYTES : 0;
        for (Values layer : layers) {
            FileColumn source = layer.column();
            widest = Math.max(
                    widest, source.rowBytes() > 0 ? source.rowBytes() : guess(source.file(), seen.get(column)));
        }
        return widest;
    }

    private static long guess(DataFile file, long observed) {
        long stored = file.bytes() / Math.max(1, file.rows());
        return observed == 0 ? Math.max(UNSEEN_BYTES, stored) : Math.max(observed, stored / FILE_SHARE_DIVISOR);
    }

    /** Learns from values that were read. The estimate rises at once and falls by halves. */
    void observe(int column, FieldVector vector) {
        if (fixed[column] == VARIABLE) {
            long bytes = WidthCollector.rowBytes(vector);
            seen.updateAndGet(column, before -> Math.max(bytes, before / 2));
        }
    }

    private static long fixedBytes(Field field) {
        ArrowType type = field.getType();
        long bits = 0;
        for (var layout : TypeLayout.getTypeLayout(type).getBufferLayouts()) {
            switch (layout.getType()) {
                case DATA -> bits += layout.getTypeBitWidth();
                case VALIDITY -> {}
                default -> {
                    return VARIABLE;
                }
            }
        }
        long bytes = bits / Byte.SIZE;
        for (Field child : field.getChildren()) {
            long childBytes = fixedBytes(child);
            if (childBytes == VARIABLE) {
                return VARIABLE;
            }
            bytes += childBytes * (type instanceof ArrowType.FixedSizeList list ? list.getListSize() : 1);
        }
        return Math.max(1, bytes);
    }
}
