package dev.sarissa.internal.file;

import java.util.List;
import org.apache.arrow.vector.BufferLayout;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** What a column's type tells of the memory that its rows take. */
public final class RowWidths {
    private RowWidths() {}

    /** Whether every row takes {@link #leastBytes}. */
    public static boolean isFixed(Field field) {
        return TypeLayout.getTypeLayout(field.getType()).getBufferLayouts().stream()
                        .noneMatch(layout -> layout.getType() == BufferLayout.BufferType.OFFSET)
                && field.getChildren().stream().allMatch(RowWidths::isFixed);
    }

    /** What even a null takes: at least 1. */
    public static long leastBytes(Field field) {
        return Math.max(1, (leastBits(field) + Byte.SIZE - 1) / Byte.SIZE);
    }

    private static long leastBits(Field field) {
        ArrowType type = field.getType();
        if (type instanceof ArrowType.FixedSizeList list) {
            // Each item has a bit of validity too.
            return list.getListSize() * (leastBits(field.getChildren().get(0)) + 1);
        } else if (type instanceof ArrowType.FixedSizeBinary binary) {
            return (long) binary.getByteWidth() * Byte.SIZE;
        } else if (type instanceof ArrowType.Struct) {
            return field.getChildren().stream().mapToLong(RowWidths::leastBits).sum();
        }
        List<BufferLayout> buffers = TypeLayout.getTypeLayout(type).getBufferLayouts();
        return buffers.isEmpty() ? 0 : buffers.get(1).getTypeBitWidth();
    }
}
