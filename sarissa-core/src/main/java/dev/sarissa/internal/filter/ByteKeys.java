package dev.sarissa.internal.filter;

import dev.sarissa.internal.file.SortKeys;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/** Loads the {@linkplain SortKeys sort keys} of strings, binaries and wide decimals into one reused array. */
final class ByteKeys {
    /** Beyond every decimal, and well within what a sort key can hold. */
    private static final BigInteger DECIMAL_LIMIT = BigInteger.ONE.shiftLeft(256);

    private static final int DECIMAL_ZERO = 0x80;

    private final ArrowBuf data;
    private final @Nullable ArrowBuf offsets;
    private final int width;
    private final boolean decimal;
    private byte[] bytes = new byte[64];

    ByteKeys(FieldVector vector, ValueType type) {
        data = vector.getDataBuffer();
        decimal = type.layout() == ValueType.Layout.WIDE_DECIMAL;
        if (vector instanceof BaseFixedWidthVector fixed) {
            offsets = null;
            width = fixed.getTypeWidth();
        } else {
            offsets = vector.getOffsetBuffer();
            width = vector instanceof BaseLargeVariableWidthVector ? Long.BYTES : Integer.BYTES;
        }
    }

    /** The key of an unscaled decimal, which may lie beyond any column's range. */
    static byte[] ofDecimal(BigInteger unscaled) {
        return SortKeys.ofBigInteger(unscaled.min(DECIMAL_LIMIT).max(DECIMAL_LIMIT.negate()));
    }

    /** The array that the last {@link #load} filled. */
    byte[] bytes() {
        return bytes;
    }

    /** Loads a row's key, which may be cut after {@code bytesNeeded}, and returns the length loaded. */
    int load(long row, int bytesNeeded) {
        if (decimal) {
            return loadDecimal(row * width);
        }
        long start = start(row);
        int length = (int) Math.min(bytesNeeded, start(row + 1) - start);
        if (length > bytes.length) {
            bytes = new byte[Math.max(length, bytes.length + bytes.length / 2)];
        }
        data.getBytes(start, bytes, 0, length);
        return length;
    }

    /** The first 8 bytes of a row's key, big-endian and padded with zeros. */
    long prefix(long row) {
        long start = decimal ? 0 : start(row);
        long length;
        long word;
        if (decimal || start + Long.BYTES > data.capacity()) {
            length = load(row, Long.BYTES);
            word = ByteBuffer.wrap(bytes).getLong();
        } else {
            length = start(row + 1) - start;
            word = Long.reverseBytes(data.getLong(start));
        }
        return length >= Long.BYTES ? word : word & ~(-1L >>> (length * Byte.SIZE));
    }

    private long start(long row) {
        if (offsets == null) {
            return row * width;
        }
        return width == Integer.BYTES ? offsets.getInt(row * width) : offsets.getLong(row * width);
    }

    /** Makes the key of {@link SortKeys#ofBigInteger} straight from little-endian two's complement. */
    private int loadDecimal(long start) {
        int sign = data.getByte(start + width - 1) >> 7;
        int length = width;
        while (length > 0 && data.getByte(start + length - 1) == sign) {
            length--;
        }
        bytes[0] = (byte) (DECIMAL_ZERO + (length ^ sign));
        for (int i = 0; i < length; i++) {
            bytes[length - i] = data.getByte(start + i);
        }
        return length + 1;
    }
}
