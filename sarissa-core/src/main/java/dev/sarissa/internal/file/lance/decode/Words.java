package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.storage.object.MalformedException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Unsigned little-endian integers of 1, 2, 4 or 8 bytes, in arrays. */
public final class Words {
    private static final VarHandle SHORTS =
            MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Words() {}

    public static boolean isWidth(long bytes) {
        return bytes == Byte.BYTES || bytes == Short.BYTES || bytes == Integer.BYTES || bytes == Long.BYTES;
    }

    public static long get(byte[] bytes, int at, int width) {
        if (width == Long.BYTES) {
            return (long) LONGS.get(bytes, at);
        }
        if (width == Integer.BYTES) {
            return Integer.toUnsignedLong((int) INTS.get(bytes, at));
        }
        return width == Short.BYTES
                ? Short.toUnsignedLong((short) SHORTS.get(bytes, at))
                : Byte.toUnsignedLong(bytes[at]);
    }

    /** A size or a count that comes from a file, and must be one that an array can have. */
    public static int size(long value) {
        if (value < 0 || value > Integer.MAX_VALUE - Long.BYTES) {
            throw new MalformedException("a size is out of range");
        }
        return (int) value;
    }

    /** Whether {@code count} offsets, the first of them at {@code at}, go from 0 to at most {@code limit} and never back. */
    public static boolean ascend(byte[] bytes, int at, int width, int count, long limit) {
        long last = 0;
        for (int i = 0; i < count; i++) {
            long offset = get(bytes, at + i * width, width);
            if (offset < last) {
                return false;
            }
            last = offset;
        }
        return get(bytes, at, width) == 0 && last <= limit;
    }

    public static long getLong(byte[] bytes, int at) {
        return (long) LONGS.get(bytes, at);
    }

    public static void setLong(byte[] bytes, int at, long value) {
        LONGS.set(bytes, at, value);
    }

    public static void set(byte[] bytes, int at, int width, long value) {
        if (width == Long.BYTES) {
            LONGS.set(bytes, at, value);
        } else if (width == Integer.BYTES) {
            INTS.set(bytes, at, (int) value);
        } else if (width == Short.BYTES) {
            SHORTS.set(bytes, at, (short) value);
        } else {
            bytes[at] = (byte) value;
        }
    }
}
