package dev.sarissa.internal.storage.object;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.roaringbitmap.RoaringBitmap;

/**
 * Sets of row offsets in Roaring's portable format. The library believes whatever it reads, and gives wrong answers
 * from a bitmap that is out of order or miscounted, so the bytes are checked first. Its own {@code validate} would
 * refuse sound bitmaps that are merely not the smallest.
 */
public final class Bitmaps {
    private static final int WITHOUT_RUNS = 12_346;
    private static final int WITH_RUNS = 12_347;

    /** Each container holds the rows that share their upper 16 bits, and no row is negative. */
    private static final int CONTAINERS_MAX = 1 << 15;

    private static final int CONTAINER_ROWS = 1 << 16;
    private static final int ARRAY_ROWS_MAX = 4096;

    /** A bitmap with runs and fewer containers has no table of their positions. */
    private static final int POSITIONS_FROM_CONTAINERS = 4;

    private Bitmaps() {}

    public static byte[] toBytes(RoaringBitmap rows) {
        ByteBuffer bytes = ByteBuffer.allocate(rows.serializedSizeInBytes());
        rows.serialize(bytes);
        return bytes.array();
    }

    public static RoaringBitmap parse(byte[] bytes) {
        check(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
        RoaringBitmap rows = new RoaringBitmap();
        try {
            rows.deserialize(ByteBuffer.wrap(bytes));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return rows;
    }

    /** The size that a bitmap's header gives, with no object made. It consumes the input. */
    public static long cardinality(Decoder in, int length) {
        int remainingAfter = in.remaining() - length;
        int cookie = in.fixed32();
        boolean hasRuns = (char) cookie == WITH_RUNS;
        int containers = hasRuns ? (cookie >>> Short.SIZE) + 1 : in.fixed32();
        in.skip(hasRuns ? flagBytes(containers) : 0);
        long rows = 0;
        for (int i = 0; i < containers; i++) {
            rows += (in.fixed32() >>> Short.SIZE) + 1;
        }
        require(in.remaining() >= remainingAfter);
        in.skip(in.remaining() - remainingAfter);
        return rows;
    }

    /** The header has a bit for each container that is of runs, and then each one's key and its size less one. */
    private static void check(ByteBuffer in) {
        int cookie = in.getInt(take(in, Integer.BYTES));
        boolean hasRuns = (char) cookie == WITH_RUNS;
        require(hasRuns || cookie == WITHOUT_RUNS);
        int containers = hasRuns ? (cookie >>> Short.SIZE) + 1 : in.getInt(take(in, Integer.BYTES));
        require(containers >= 0 && containers <= CONTAINERS_MAX);
        int flags = take(in, hasRuns ? flagBytes(containers) : 0);
        int entries = take(in, containers * Integer.BYTES);
        take(in, hasRuns && containers < POSITIONS_FROM_CONTAINERS ? 0 : containers * Integer.BYTES);
        for (int i = 0, lastKey = -1; i < containers; i++) {
            int key = in.getChar(entries + i * Integer.BYTES);
            int rows = in.getChar(entries + i * Integer.BYTES + Short.BYTES) + 1;
            require(key > lastKey && key < CONTAINERS_MAX);
            lastKey = key;
            if (hasRuns && (in.get(flags + i / Byte.SIZE) >>> i % Byte.SIZE & 1) != 0) {
                require(countRuns(in) == rows);
            } else if (rows > ARRAY_ROWS_MAX) {
                require(countBits(in) == rows);
            } else {
                checkArray(in, rows);
            }
        }
        require(!in.hasRemaining());
    }

    private static int countRuns(ByteBuffer in) {
        int runs = in.getChar(take(in, Short.BYTES));
        int rows = 0;
        for (int at = take(in, runs * Integer.BYTES), end = 0; at < in.position(); at += Integer.BYTES) {
            int start = in.getChar(at);
            require(start >= end);
            end = start + in.getChar(at + Short.BYTES) + 1;
            require(end <= CONTAINER_ROWS);
            rows += end - start;
        }
        return rows;
    }

    private static int countBits(ByteBuffer in) {
        int rows = 0;
        for (int at = take(in, CONTAINER_ROWS / Byte.SIZE); at < in.position(); at += Long.BYTES) {
            rows += Long.bitCount(in.getLong(at));
        }
        return rows;
    }

    private static void checkArray(ByteBuffer in, int rows) {
        for (int at = take(in, rows * Short.BYTES), last = -1; at < in.position(); at += Short.BYTES) {
            int row = in.getChar(at);
            require(row > last);
            last = row;
        }
    }

    private static int flagBytes(int containers) {
        return (containers + Byte.SIZE - 1) / Byte.SIZE;
    }

    /** Moves past some bytes, and returns where they start. */
    private static int take(ByteBuffer in, int length) {
        require(length <= in.remaining());
        return in.position(in.position() + length).position() - length;
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new MalformedException("it holds a bitmap that does not parse");
        }
    }
}
