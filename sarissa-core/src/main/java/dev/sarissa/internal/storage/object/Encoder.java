package dev.sarissa.internal.storage.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.MessageLite;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Appends the format's primitives to a growing array. {@link Decoder} is its mirror. */
public final class Encoder {
    private byte[] bytes = new byte[32];
    private int length;
    private long previous;

    /** An unsigned LEB128 number. */
    public Encoder number(long value) {
        reserve(10);
        long rest = value;
        while ((rest & ~0x7fL) != 0) {
            bytes[length++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        bytes[length++] = (byte) rest;
        return this;
    }

    /** A zigzag-encoded number. */
    public Encoder signed(long value) {
        return number(value << 1 ^ value >> 63);
    }

    /** The signed difference from this encoder's last delta value, which starts at zero. */
    public Encoder delta(long value) {
        signed(value - previous);
        previous = value;
        return this;
    }

    public Encoder flag(boolean value) {
        return number(value ? 1 : 0);
    }

    public Encoder fixed32(int value) {
        reserve(Integer.BYTES);
        for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
            bytes[length++] = (byte) (value >>> shift);
        }
        return this;
    }

    public Encoder fixed64(long value) {
        return fixed32((int) value).fixed32((int) (value >>> Integer.SIZE));
    }

    public Encoder id(ObjectId id) {
        return fixed64(id.high()).fixed64(id.low());
    }

    /** A length, then the bytes. */
    public Encoder bytes(byte[] value) {
        return number(value.length).raw(value, value.length);
    }

    public Encoder text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    /** A count, then each item. */
    public <T> Encoder list(Collection<T> items, Consumer<T> write) {
        number(items.size());
        items.forEach(write);
        return this;
    }

    /** A list of numbers. */
    public Encoder numbers(Collection<? extends Number> values) {
        return list(values, value -> number(value.longValue()));
    }

    /** A flag, then the value if there is one. */
    public <T> Encoder optional(@Nullable T value, Consumer<T> write) {
        flag(value != null);
        if (value != null) {
            write.accept(value);
        }
        return this;
    }

    /** Another encoder's content, as {@link #bytes}. */
    public Encoder nested(Encoder content) {
        return number(content.length).raw(content.bytes, content.length);
    }

    /** Ends a payload with its tagged fields. If none is set nothing is written, as in format 1. */
    public Encoder tagged(MessageLite fields) {
        return fields.getSerializedSize() == 0 ? this : bytes(fields.toByteArray());
    }

    public int length() {
        return length;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, length);
    }

    Encoder raw(byte[] source, int count) {
        reserve(count);
        System.arraycopy(source, 0, bytes, length, count);
        length += count;
        return this;
    }

    private void reserve(int count) {
        if (count > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(length, count), 2 * bytes.length));
        }
    }
}
