package dev.sarissa.internal.file.lance.range;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.internal.storage.object.MalformedException;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.ArrowBuf;

/** The bytes that a round asked for, checked, and addressed by their offsets in the file. It is for one thread. */
public abstract class FileBytes implements AutoCloseable {
    /** A decoder may {@linkplain #focus focus} on this many bytes. */
    public static final int FOCUS_BYTES_MAX = 128 << 10;

    /** What a step gets that asked for nothing. */
    public static final FileBytes NONE = new FileBytes(0, ByteBuffer.allocate(0)) {
        @Override
        void moveTo(long offset) {
            throw new IllegalStateException("No bytes were asked for");
        }
    };

    private final long fileBytes;
    private final ByteBuffer tail;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long start;
    private long end;

    FileBytes(long fileBytes, ByteBuffer tail) {
        this.fileBytes = fileBytes;
        this.tail = tail;
    }

    /** Calls {@link #show} with bytes that include this one, which lies before the file's tail. */
    abstract void moveTo(long offset);

    /** Makes the bytes of a little-endian buffer, from 0 to its limit, those of the file from {@code offset} on. */
    final void show(long offset, ByteBuffer bytes) {
        window = bytes;
        start = offset;
        end = offset + bytes.limit();
    }

    /** Says that the next calls will jump about in a short range. */
    public void focus(long offset, long length) {}

    /** An unsigned little-endian integer of 1, 2, 4 or 8 bytes. */
    public final long word(long offset, int width) {
        if (offset < start || offset > end - width) {
            byte[] bytes = new byte[Long.BYTES];
            copy(offset, width, bytes, 0);
            return ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN).getLong();
        }
        int at = (int) (offset - start);
        return switch (width) {
            case Byte.BYTES -> Byte.toUnsignedLong(window.get(at));
            case Short.BYTES -> Short.toUnsignedLong(window.getShort(at));
            case Integer.BYTES -> Integer.toUnsignedLong(window.getInt(at));
            default -> window.getLong(at);
        };
    }

    /** A copy, which the caller may keep. */
    public final byte[] copy(long offset, long length) {
        RangeSource.checkHolds(fileBytes, offset, length);
        if (length > Integer.MAX_VALUE - Long.BYTES) {
            throw new MalformedException("a buffer is too large");
        }
        byte[] bytes = new byte[(int) length];
        copy(offset, bytes.length, bytes, 0);
        return bytes;
    }

    public final void copy(long offset, int length, byte[] to, int at) {
        for (int done = 0; done < length; ) {
            int count = reach(offset + done, length - done);
            window.get((int) (offset + done - start), to, at + done, count);
            done += count;
        }
    }

    public final void copy(long offset, long length, ArrowBuf to, long at) {
        for (long done = 0; done < length; ) {
            long next = offset + done;
            int count = next < start || next >= end ? readInto(next, length - done, to, at + done) : 0;
            if (count == 0) {
                count = reach(next, length - done);
                if (window.hasArray()) {
                    to.setBytes(at + done, window.array(), window.arrayOffset() + (int) (next - start), count);
                } else {
                    to.setBytes(at + done, window, (int) (next - start), count);
                }
            }
            done += count;
        }
    }

    /** May put the first of some bytes straight where they are wanted, and returns how many. */
    int readInto(long offset, long length, ArrowBuf to, long at) {
        return 0;
    }

    /** Shows a byte, and returns how many of those wanted from there on are shown with it. */
    private int reach(long offset, long length) {
        if (offset < start || offset >= end) {
            RangeSource.checkHolds(fileBytes, offset, length);
            if (offset >= fileBytes - tail.limit()) {
                show(fileBytes - tail.limit(), tail);
            } else {
                moveTo(offset);
            }
        }
        return (int) Math.min(length, end - offset);
    }

    @Override
    public void close() {}
}
