package dev.sarissa.internal.lance.page;

import java.util.List;
import org.apache.arrow.vector.BufferLayout;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * How Arrow lays out a flat column's values.
 *
 * @param bits the size of each value, or 0 if it varies
 * @param offsetBytes the size of each offset, or 0 if there are none
 */
record Shape(long bits, int offsetBytes) {
    /** Null for a column that is not flat. A fixed-size list of numbers is, with each list as one value. */
    static @Nullable Shape of(Field field) {
        if (field.getType() instanceof ArrowType.FixedSizeList list) {
            Field item = field.getChildren().get(0);
            Shape each = item.getChildren().isEmpty() ? of(item) : null;
            return each == null || each.bytes() == 0 ? null : new Shape(each.bits * list.getListSize(), 0);
        }
        List<BufferLayout> buffers = TypeLayout.getTypeLayout(field.getType()).getBufferLayouts();
        if (!field.getChildren().isEmpty() || buffers.size() < 2) {
            return null;
        }
        if (field.getType() instanceof ArrowType.FixedSizeBinary binary) {
            return new Shape((long) binary.getByteWidth() * Byte.SIZE, 0);
        }
        if (field.getType() instanceof ArrowType.Decimal decimal) {
            return new Shape(decimal.getBitWidth(), 0);
        }
        int bits = buffers.get(1).getTypeBitWidth();
        return buffers.size() == 2 ? new Shape(bits, 0) : new Shape(0, bits / Byte.SIZE);
    }

    boolean varies() {
        return offsetBytes > 0;
    }

    /** The whole bytes of a value: none for a boolean. */
    int bytes() {
        return (int) (bits / Byte.SIZE);
    }
}
