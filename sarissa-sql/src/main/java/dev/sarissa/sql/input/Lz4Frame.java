package dev.sarissa.sql.input;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Decodes the LZ4 frames that Arrow's C++ library writes. Their blocks refer to earlier ones, which lz4-java refuses
 * and Commons Compress decodes at a few megabytes a second. Damage ends in an unchecked exception.
 */
final class Lz4Frame {
    private static final int MAGIC = 0x184d2204;
    private static final int VERSION_1 = 0x40;
    private static final int INDEPENDENT_BLOCKS = 0x20;
    private static final int HEADER_BYTES = 7;
    private static final int MATCH_MIN = 4;

    private final ByteBuffer in;
    private final byte[] out;
    private int written;

    private Lz4Frame(byte[] frame, int length) {
        this.in = ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN);
        this.out = new byte[length];
    }

    /** Whether this is a frame with no checksum, size or dictionary, the only kind that {@link #decode} takes. */
    static boolean isPlain(byte[] frame) {
        return frame.length > HEADER_BYTES
                && ByteBuffer.wrap(frame).order(ByteOrder.LITTLE_ENDIAN).getInt() == MAGIC
                && (frame[Integer.BYTES] & ~INDEPENDENT_BLOCKS) == VERSION_1;
    }

    static byte[] decode(byte[] frame, int length) {
        return new Lz4Frame(frame, length).blocks();
    }

    private byte[] blocks() {
        in.position(HEADER_BYTES);
        for (int size = in.getInt(); size != 0; size = in.getInt()) {
            if (size < 0) {
                literals(size & Integer.MAX_VALUE);
            } else {
                sequences(in.position() + size);
            }
        }
        check(written == out.length);
        return out;
    }

    private void sequences(int end) {
        while (in.position() < end) {
            int token = Byte.toUnsignedInt(in.get());
            literals(length(token >>> 4));
            if (in.position() < end) {
                int distance = Short.toUnsignedInt(in.getShort());
                match(distance, length(token & 0xf) + MATCH_MIN);
            }
        }
        check(in.position() == end);
    }

    private int length(int nibble) {
        int length = nibble;
        for (int more = nibble == 0xf ? 0xff : 0; more == 0xff; length += more) {
            more = Byte.toUnsignedInt(in.get());
        }
        return length;
    }

    private void literals(int length) {
        in.get(out, written, length);
        written += length;
    }

    /** A match may overlap what it writes, so it is copied in order. */
    private void match(int distance, int length) {
        check(distance > 0 && distance <= written && length <= out.length - written);
        for (int end = written + length; written < end; written++) {
            out[written] = out[written - distance];
        }
    }

    private static void check(boolean sound) {
        if (!sound) {
            throw new IllegalArgumentException("its LZ4 data is damaged");
        }
    }
}
