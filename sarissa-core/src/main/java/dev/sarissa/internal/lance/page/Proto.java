package dev.sarissa.internal.lance.page;

import dev.sarissa.internal.object.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A protobuf message. An absent field reads as empty, or as zero. */
public final class Proto {
    private static final Proto EMPTY = new Proto(ByteBuffer.allocate(0));

    private static final int VARINT = 0;
    private static final int FIXED_64 = 1;
    private static final int DELIMITED = 2;
    private static final int FIXED_32 = 5;

    private final ByteBuffer bytes;

    Proto(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    boolean has(int field) {
        return !values(bytes, field).isEmpty();
    }

    boolean hasOnly(int... allowed) {
        return select(bytes, field -> IntStream.of(allowed).noneMatch(known -> known == field))
                .isEmpty();
    }

    List<Proto> all(int field) {
        return values(bytes, field).stream().map(Proto::new).toList();
    }

    /** The message at the end of a path of fields. */
    Proto child(int... path) {
        Proto message = this;
        for (int field : path) {
            List<Proto> values = message.all(field);
            message = values.isEmpty() ? EMPTY : values.get(0);
        }
        return message;
    }

    long number(int field) {
        return number(bytes, field);
    }

    public static long number(ByteBuffer message, int field) {
        List<ByteBuffer> values = values(message, field);
        return values.isEmpty() ? 0 : varint(values.get(0));
    }

    long[] numbers(int field) {
        LongStream.Builder numbers = LongStream.builder();
        for (Proto packed : all(field)) {
            for (ByteBuffer rest = packed.bytes(); rest.hasRemaining(); ) {
                numbers.add(varint(rest));
            }
        }
        return numbers.build().toArray();
    }

    ByteBuffer bytes() {
        return bytes.duplicate();
    }

    /** The bytes of each value of a field. */
    public static List<ByteBuffer> values(ByteBuffer message, int field) {
        return select(message, number -> number == field);
    }

    private static List<ByteBuffer> select(ByteBuffer message, LongPredicate fields) {
        List<ByteBuffer> values = new ArrayList<>();
        for (ByteBuffer rest = message.duplicate(); rest.hasRemaining(); ) {
            long tag = varint(rest);
            long length = valueBytes((int) tag & 7, rest);
            if (length < 0 || length > rest.remaining()) {
                throw new MalformedException("a field lies outside its message");
            }
            if (fields.test(tag >>> 3)) {
                values.add(rest.slice(rest.position(), (int) length));
            }
            rest.position(rest.position() + (int) length);
        }
        return values;
    }

    /** Moves to the start of a value, and returns its size. */
    private static long valueBytes(int wireType, ByteBuffer rest) {
        return switch (wireType) {
            case VARINT -> {
                int start = rest.position();
                varint(rest);
                int length = rest.position() - start;
                rest.position(start);
                yield length;
            }
            case FIXED_64 -> Long.BYTES;
            case DELIMITED -> varint(rest);
            case FIXED_32 -> Integer.BYTES;
            default -> throw new MalformedException("a field has an unknown wire type");
        };
    }

    public static long varint(ByteBuffer bytes) {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && bytes.hasRemaining(); shift += 7) {
            byte next = bytes.get();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new MalformedException("a number has no end");
    }
}
