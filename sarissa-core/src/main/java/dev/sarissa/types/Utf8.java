package dev.sarissa.types;

import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.util.MemoryUtil;

/** Checks UTF-8 in place. Arrow's own check copies each value, and takes longer than writing it. */
final class Utf8 {
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int STEP_BYTES = 2 * Long.BYTES;

    private Utf8() {}

    /** Whether a range of a buffer, which must lie within it, is whole characters. */
    static boolean isValid(ArrowBuf buffer, long start, long length) {
        long at = buffer.memoryAddress() + start;
        long end = at + length;
        while (at < end) {
            if (end - at >= STEP_BYTES && isAscii(at)) {
                at += STEP_BYTES;
                continue;
            }
            for (long stop = Math.min(end, at + STEP_BYTES); at < stop; ) {
                int bytes = MemoryUtil.getByte(at) >= 0 ? 1 : sequenceBytes(at, end);
                if (bytes == 0) {
                    return false;
                }
                at += bytes;
            }
        }
        return true;
    }

    /** How many bytes at the start of a range are surely ASCII. Up to 15 more may be. */
    static long asciiBytes(ArrowBuf buffer, long start, long length) {
        long address = buffer.memoryAddress() + start;
        long done = 0;
        while (length - done >= STEP_BYTES && isAscii(address + done)) {
            done += STEP_BYTES;
        }
        return done;
    }

    private static boolean isAscii(long step) {
        return ((MemoryUtil.getLong(step) | MemoryUtil.getLong(step + Long.BYTES)) & HIGH_BITS) == 0;
    }

    /** Whether a byte continues a character. */
    static boolean isContinuation(byte value) {
        return (value & 0xC0) == 0x80;
    }

    /** The length of a character beyond ASCII, or 0 if it is cut, overlong, a surrogate or above U+10FFFF. */
    private static int sequenceBytes(long at, long end) {
        int lead = Byte.toUnsignedInt(MemoryUtil.getByte(at));
        int bytes = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
        if (lead < 0xC2 || lead > 0xF4 || end - at < bytes) {
            return 0;
        }
        int second = Byte.toUnsignedInt(MemoryUtil.getByte(at + 1));
        int secondMin = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        int secondMax = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        boolean valid = second >= secondMin
                && second <= secondMax
                && (bytes < 3 || isContinuation(MemoryUtil.getByte(at + 2)))
                && (bytes < 4 || isContinuation(MemoryUtil.getByte(at + 3)));
        return valid ? bytes : 0;
    }
}
