package dev.sarissa.internal.file.lance.range;

import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Arrays;

/** Ranges of a file's bytes, in any order. They may overlap. */
public final class Ranges {
    private long[] starts = new long[4];
    private long[] ends = new long[4];
    private int count;

    public void add(long offset, long length) {
        if (offset < 0 || length < 0 || offset + length < 0) {
            throw new MalformedException("a buffer lies outside it");
        }
        if (length > 0) {
            append(offset, offset + length, 0);
        }
    }

    private void append(long start, long end, long gapMax) {
        if (count > 0 && start >= starts[count - 1] && start - ends[count - 1] <= gapMax) {
            ends[count - 1] = Math.max(end, ends[count - 1]);
            return;
        }
        if (count == starts.length) {
            starts = Arrays.copyOf(starts, 2 * count);
            ends = Arrays.copyOf(ends, 2 * count);
        }
        starts[count] = start;
        ends[count++] = end;
    }

    int count() {
        return count;
    }

    long start(int range) {
        return starts[range];
    }

    long end(int range) {
        return ends[range];
    }

    long bytes() {
        long bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += ends[i] - starts[i];
        }
        return bytes;
    }

    /**
     * The whole blocks that hold the bytes below a limit, in order, with ranges joined across small gaps.
     *
     * <p>Starts and ends are sorted apart. That pairs them differently where ranges overlap, but covers the same bytes.
     */
    Ranges blocks(long limit, long gapMax) {
        Arrays.sort(starts, 0, count);
        Arrays.sort(ends, 0, count);
        Ranges blocks = new Ranges();
        for (int i = 0; i < count && starts[i] < limit; i++) {
            long end = BlockChecksums.blockStart(Math.min(limit, ends[i]) + BlockChecksums.BLOCK_BYTES - 1);
            blocks.append(BlockChecksums.blockStart(starts[i]), Math.min(limit, end), gapMax);
        }
        return blocks;
    }

    /** Cuts long ranges into even parts, at the edges of blocks. */
    Ranges split(int bytesMax) {
        Ranges parts = new Ranges();
        for (int i = 0; i < count; i++) {
            long length = ends[i] - starts[i];
            long step = BlockChecksums.blockStart(length / ((length - 1) / bytesMax + 1)) + BlockChecksums.BLOCK_BYTES;
            for (long start = starts[i]; start < ends[i]; start += step) {
                parts.append(start, Math.min(ends[i], start + step), -1);
            }
        }
        return parts;
    }

    /** Which of these ordered ranges holds a byte. A decoder that asks for another was misled by the file. */
    int find(long offset) {
        int found = Arrays.binarySearch(starts, 0, count, offset);
        int range = found >= 0 ? found : -found - 2;
        if (range < 0 || offset >= ends[range]) {
            throw new MalformedException("a value lies outside its page");
        }
        return range;
    }
}
