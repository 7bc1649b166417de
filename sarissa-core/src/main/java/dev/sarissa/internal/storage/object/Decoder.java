package dev.sarissa.internal.storage.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads what {@link Encoder} wrote. It never allocates more than its input can back, whatever the input says. */
public final class Decoder {
    private static final byte[] NO_BYTES = new byte[0];

    private final byte[] bytes;
    private final int end;
    private int position;
    private long previous;

    public Decoder(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    Decoder(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.position = start;
        this.end = end;
    }

    /** One that reads on from here, and leaves this one where it is. */
    public Decoder copy() {
        Decoder copy = new Decoder(bytes, position, end);
        copy.previous = previous;
        return copy;
    }

    public long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = bytes[take(1)];
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new MalformedException("a number is too long");
    }

    /** A number from zero to {@link Integer#MAX_VALUE}. */
    public int count() {
        long value = number();
        if (value < 0 || value > Integer.MAX_VALUE) {
            throw new MalformedException("a count is out of range");
        }
        return (int) value;
    }

    public long signed() {
        long zigzag = number();
        return zigzag >>> 1 ^ -(zigzag & 1);
    }

    public long delta() {
        previous += signed();
        return previous;
    }

    public boolean flag() {
        return number() != 0;
    }

    /** The constant whose position was written as a number. */
    public <E> E oneOf(List<E> constants) {
        int index = count();
        if (index >= constants.size()) {
            throw new MalformedException("it holds the unknown code " + index);
        }
        return constants.get(index);
    }

    public int fixed32() {
        int at = take(Integer.BYTES);
        return (bytes[at] & 0xff) | (bytes[at + 1] & 0xff) << 8 | (bytes[at + 2] & 0xff) << 16 | bytes[at + 3] << 24;
    }

    public long fixed64() {
        return Integer.toUnsignedLong(fixed32()) | (long) fixed32() << Integer.SIZE;
    }

    public ObjectId id() {
        return new ObjectId(fixed64(), fixed64());
    }

    public byte[] bytes() {
        return raw(count());
    }

    byte[] raw(int length) {
        int start = take(length);
        return length == 0 ? NO_BYTES : Arrays.copyOfRange(bytes, start, start + length);
    }

    public String text() {
        int length = count();
        return length == 0 ? "" : new String(bytes, take(length), length, UTF_8);
    }

    /** Reads a count, then that many items, each of which must consume input. */
    public <T> List<T> list(Supplier<T> read) {
        int size = count();
        if (size <= 1) {
            return size == 0 ? List.of() : List.of(read.get());
        }
        List<T> items = new ArrayList<>(Math.min(size, 1024));
        for (int i = 0; i < size; i++) {
            items.add(read.get());
        }
        return List.copyOf(items);
    }

    public <T> @Nullable T optional(Supplier<T> read) {
        return flag() ? read.get() : null;
    }

    public Decoder nested() {
        int length = count();
        int start = take(length);
        return new Decoder(bytes, start, start + length);
    }

    /** The tagged fields at the end of a payload, with those that this release does not know. */
    public <T> T tagged(Parser<T> parser) {
        try {
            return parser.parseFrom(remaining() == 0 ? NO_BYTES : bytes());
        } catch (InvalidProtocolBufferException e) {
            throw new MalformedException("its tagged fields cannot be parsed", e);
        }
    }

    public void skip(int length) {
        take(length);
    }

    public int remaining() {
        return end - position;
    }

    private int take(int length) {
        if (length > end - position) {
            throw new MalformedException("it ends too early");
        }
        position += length;
        return position - length;
    }
}
