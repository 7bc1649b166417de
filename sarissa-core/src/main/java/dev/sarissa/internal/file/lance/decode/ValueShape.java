package dev.sarissa.internal.file.lance.decode;

import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.BufferLayout;
import org.apache.arrow.vector.TypeLayout;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * How Arrow lays out the values of a leaf: scalars, or fixed-size lists of them.
 *
 * @param bits the size of each scalar, or 0 if it varies or the type is null
 * @param offsetBytes the size of each offset, or 0 if there are none
 * @param sizes the size of each fixed-size list around the scalars, from the outermost
 */
public record ValueShape(int bits, int offsetBytes, List<Integer> sizes) {
    /** Null for a field that is no leaf. */
    public static @Nullable ValueShape of(Field field) {
        ArrowType type = field.getType();
        if (type instanceof ArrowType.FixedSizeList list) {
            ValueShape item = of(field.getChildren().get(0));
            return item == null || item.bits == 0
                    ? null
                    : new ValueShape(
                            item.bits,
                            0,
                            Stream.concat(Stream.of(list.getListSize()), item.sizes.stream())
                                    .toList());
        }
        if (type.isComplex()) {
            return null;
        }
        if (type instanceof ArrowType.FixedSizeBinary binary) {
            return fixed(binary.getByteWidth() * Byte.SIZE);
        }
        if (type instanceof ArrowType.Decimal decimal) {
            return fixed(decimal.getBitWidth());
        }
        List<BufferLayout> buffers = TypeLayout.getTypeLayout(type).getBufferLayouts();
        int bits = buffers.isEmpty() ? 0 : buffers.get(1).getTypeBitWidth();
        return buffers.size() <= 2 ? fixed(bits) : new ValueShape(0, bits / Byte.SIZE, List.of());
    }

    public static ValueShape fixed(int bits) {
        return new ValueShape(bits, 0, List.of());
    }

    public boolean varies() {
        return offsetBytes > 0;
    }

    /** The scalars in a value. */
    public long scalars() {
        long scalars = 1;
        for (int size : sizes) {
            scalars *= size;
        }
        return scalars;
    }

    /** What a value takes in memory, apart from bytes that vary. It is rounded up. */
    public long fixedBytes() {
        return (scalars() * bits + Byte.SIZE - 1) / Byte.SIZE + offsetBytes;
    }
}
