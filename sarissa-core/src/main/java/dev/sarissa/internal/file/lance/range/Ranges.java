package dev.sarissa.internal.file.lance.range;

import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Arrays;
import org.roaringbitmap.ContainerBatchIterator;
import org.roaringbitmap.ContainerPointer;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RunContainer;

/**
 * Ranges of rows, or of a file's bytes. Those of rows ascend and do not touch. Those of bytes may come in any order and
 * overlap, until they are made into {@link #blocks}.
 */
public final class Ranges {
    private long[] starts = new long[4];
    private long[] ends = new long[4];
    private int count;
    private long total;

    public static Ranges of(RoaringBitmap set) {
        if (!set.isEmpty() && Ranks.isRange(set)) {
            return range(set.first(), set.last() + 1);
        }
        Ranges runs = new Ranges();
        int[] some = new int[Math.min(256, set.getCardinality())];
        for (ContainerPointer part = set.getContainerPointer(); part.getContainer() != null; part.advance()) {
            int base = part.key() << Character.SIZE;
            if (part.getContainer() instanceof RunContainer whole) {
                for (int run = 0; run < whole.numberOfRuns(); run++) {
                    runs.add(base + whole.getValue(run), base + whole.getValue(run) + whole.getLength(run) + 1);
                }
                continue;
            }
            for (ContainerBatchIterator each = part.getContainer().getBatchIterator(); each.hasNext(); ) {
                int count = each.next(base, some);
                for (int i = 0; i < count; i++) {
                    runs.add(some[i], some[i] + 1);
                }
            }
        }
        return runs;
    }

    public static Ranges range(long start, long end) {
        Ranges runs = new Ranges();
        runs.add(start, end);
        return runs;
    }

    /** Adds what lies from {@code start} up to {@code end}. */
    public void add(long start, long end) {
        if (start < end) {
            append(start, end, 0);
        }
    }

    private void append(long start, long end, long gapMax) {
        if (count > 0 && start >= starts[count - 1] && start - ends[count - 1] <= gapMax) {
            total += Math.max(0, end - ends[count - 1]);
            ends[count - 1] = Math.max(end, ends[count - 1]);
            return;
        }
        if (count == starts.length) {
            starts = Arrays.copyOf(starts, 2 * count);
            ends = Arrays.copyOf(ends, 2 * count);
        }
        starts[count] = start;
        ends[count++] = end;
        total += end - start;
    }

    public int count() {
        return count;
    }

    public long start(int range) {
        return starts[range];
    }

    public long end(int range) {
        return ends[range];
    }

    /** The length of all ranges together. */
    public long total() {
        return total;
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
