package dev.sarissa.internal.file.lance.json;

import com.google.protobuf.UnsafeByteOperations;
import dev.sarissa.internal.file.lance.decode.BufferSink;
import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.UnknownEncodingException;
import dev.sarissa.internal.storage.object.MalformedException;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/**
 * Prints JSONB as compact JSON.
 *
 * <p>A container is a header with its kind and count, an entry with the kind and length of each of its values, and then
 * their bytes. An object has all keys before all values, both among the entries and among the bytes. A lone scalar is in
 * a container of its own kind. Headers and entries are big-endian words of 32 bits.
 */
final class Jsonb {
    /** Printing recurses, and must fit any thread's stack. */
    static final int NESTING_MAX = 128;

    private static final int COUNT_BITS = 29;
    private static final int SCALAR = 1;
    private static final int OBJECT = 2;
    private static final int ARRAY = 4;

    private static final int LENGTH_BITS = 28;
    private static final int NULL = 0;
    private static final int STRING = 1;
    private static final int NUMBER = 2;
    private static final int FALSE = 3;
    private static final int TRUE = 4;
    private static final int CONTAINER = 5;

    private final BufferSink out;

    private Jsonb(BufferSink out) {
        this.out = out;
    }

    /** No bytes at all are JSON's null, as they are to Lance. */
    static void print(Slice jsonb, BufferSink out) {
        if (jsonb.length() == 0) {
            new Jsonb(out).put("null");
        } else {
            new Jsonb(out).container(jsonb, 0);
        }
    }

    private void container(Slice in, int depth) {
        if (depth >= NESTING_MAX) {
            throw new UnknownEncodingException("JSON that is nested more than %d deep".formatted(NESTING_MAX));
        }
        int kind = word(in, 0) >>> COUNT_BITS;
        long count = word(in, 0) & ((1 << COUNT_BITS) - 1);
        long end;
        if (kind == ARRAY) {
            end = array(in, count, depth);
        } else if (kind == OBJECT) {
            end = object(in, count, depth);
        } else if (kind == SCALAR && count == 0 && word(in, 1) >>> LENGTH_BITS != CONTAINER) {
            end = value(in, word(in, 1), 2 * Integer.BYTES, depth);
        } else {
            throw malformed();
        }
        if (end != in.length()) {
            throw malformed();
        }
    }

    private long array(Slice in, long count, int depth) {
        long at = (1 + count) * Integer.BYTES;
        put('[');
        for (long i = 0; i < count; i++) {
            if (i > 0) {
                put(',');
            }
            at = value(in, word(in, 1 + i), at, depth);
        }
        put(']');
        return at;
    }

    private long object(Slice in, long count, int depth) {
        long keyAt = (1 + 2 * count) * Integer.BYTES;
        long at = keyAt;
        for (long i = 0; i < count; i++) {
            if (word(in, 1 + i) >>> LENGTH_BITS != STRING) {
                throw malformed();
            }
            at += length(word(in, 1 + i));
        }
        put('{');
        for (long i = 0; i < count; i++) {
            if (i > 0) {
                put(',');
            }
            keyAt = value(in, word(in, 1 + i), keyAt, depth);
            put(':');
            at = value(in, word(in, 1 + count + i), at, depth);
        }
        put('}');
        return at;
    }

    /** Prints the value of an entry, and returns where its bytes end. */
    private long value(Slice in, int entry, long at, int depth) {
        Slice bytes = in.slice(at, length(entry));
        int kind = entry >>> LENGTH_BITS;
        switch (kind) {
            case NULL -> literal("null", bytes);
            case FALSE -> literal("false", bytes);
            case TRUE -> literal("true", bytes);
            case STRING -> string(bytes);
            case NUMBER -> put(JsonbNumbers.text(bytes));
            case CONTAINER -> container(bytes, depth + 1);
            default -> throw new UnknownEncodingException("JSONB values of the kind " + kind);
        }
        return at + bytes.length();
    }

    private void literal(String text, Slice bytes) {
        if (bytes.length() > 0) {
            throw malformed();
        }
        put(text);
    }

    private void string(Slice text) {
        byte[] bytes = text.bytes();
        int end = text.start() + text.length();
        int plain = text.start();
        boolean isAscii = true;
        put('"');
        for (int i = plain; i < end; i++) {
            byte next = bytes[i];
            if (next < 0) {
                isAscii = false;
            } else if (next < ' ' || next == '"' || next == '\\') {
                out.put(bytes, plain, i - plain);
                put(escaped(next));
                plain = i + 1;
            }
        }
        out.put(bytes, plain, end - plain);
        put('"');
        if (!isAscii
                && !UnsafeByteOperations.unsafeWrap(bytes, text.start(), text.length())
                        .isValidUtf8()) {
            throw malformed();
        }
    }

    private static String escaped(byte character) {
        int place = "\"\\\b\f\n\r\t".indexOf(character);
        return place >= 0
                ? "\\" + "\"\\bfnrt".charAt(place)
                : "\\u00" + HexFormat.of().toHexDigits(character);
    }

    private void put(char ascii) {
        out.putWord(ascii, Byte.BYTES);
    }

    private void put(String ascii) {
        out.put(ascii.getBytes(StandardCharsets.US_ASCII), 0, ascii.length());
    }

    private static int word(Slice in, long number) {
        return Integer.reverseBytes((int) in.word(number * Integer.BYTES, Integer.BYTES));
    }

    private static int length(int entry) {
        return entry & ((1 << LENGTH_BITS) - 1);
    }

    static MalformedException malformed() {
        return new MalformedException("a JSON value is not valid JSONB");
    }
}
