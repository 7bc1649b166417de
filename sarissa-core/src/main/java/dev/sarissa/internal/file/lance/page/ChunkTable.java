package dev.sarissa.internal.file.lance.page;

import dev.sarissa.internal.file.lance.decode.Slice;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.BitSet;

/** Where the chunks of a {@link MiniBlockPage} are, and which values and rows each has. A row of lists may span several. */
final class ChunkTable {
    private static final int COUNT_BITS = 4;
    private static final int VALUES_MAX = 1 << 15;

    /** Each has an entry for the chunk after the last. */
    private final long[] offsets;

    private final int[] firstValues;
    private int[] firstRows;

    /** The chunks that start with the rest of a row. */
    private final BitSet continuing = new BitSet(0);

    /** A word has a chunk's size in units of 8 bytes, less one, above the logarithm of its count of values. */
    ChunkTable(Slice words, int width, int values, long chunkBytes) {
        int count = words.length() / width;
        offsets = new long[count + 1];
        firstValues = new int[count + 1];
        for (int i = 0; i < count; i++) {
            long word = words.word((long) i * width, width);
            offsets[i + 1] = offsets[i] + ((word >>> COUNT_BITS) + 1) * Long.BYTES;
            firstValues[i + 1] =
                    i + 1 == count ? values : Words.size(firstValues[i] + (1L << (word & ((1 << COUNT_BITS) - 1))));
        }
        if (count == 0 || values(count - 1) <= 0 || values(count - 1) > VALUES_MAX || offsets[count] != chunkBytes) {
            throw misfit();
        }
        firstRows = firstValues;
    }

    /** For each chunk, the index has the count of rows that end in it, and then that of the entries after the last. */
    void countRows(Slice index, int depth, int rows) {
        int count = offsets.length - 1;
        long stride = (depth + 1L) * Long.BYTES;
        firstRows = new int[count + 1];
        for (int i = 0; i < count; i++) {
            boolean goesOn = index.word(i * stride + Long.BYTES, Long.BYTES) != 0;
            long begun = index.word(i * stride, Long.BYTES) + (goesOn ? 1 : 0) - (continuing.get(i) ? 1 : 0);
            firstRows[i + 1] = Words.size((long) firstRows[i] + Words.size(begun));
            continuing.set(i + 1, goesOn);
        }
        if (firstRows[count] != rows || continuing.get(count)) {
            throw misfit();
        }
    }

    private static MalformedException misfit() {
        return new MalformedException("the index of a page does not fit the page");
    }

    long heldBytes() {
        return (long) offsets.length * (Long.BYTES + 2 * Integer.BYTES);
    }

    long offset(int chunk) {
        return offsets[chunk];
    }

    int values(int chunk) {
        return firstValues[chunk + 1] - firstValues[chunk];
    }

    boolean isContinuing(int chunk) {
        return continuing.get(chunk);
    }

    /** How many rows begin before a chunk. */
    int firstRow(int chunk) {
        return firstRows[chunk];
    }

    /** The chunk in which a row begins, which is known not to be before some chunk. */
    int startOf(long row, int notBefore) {
        int low = notBefore;
        if (firstRows[low + 1] > row) {
            return low;
        }
        for (int high = firstRows.length - 1; high - low > 1; ) {
            int middle = (low + high) >>> 1;
            if (firstRows[middle] <= row) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The chunk in which the row before {@code end} ends. */
    int endOf(long end, int notBefore) {
        if (end == firstRows[firstRows.length - 1]) {
            return firstRows.length - 2;
        }
        int next = startOf(end, notBefore);
        return firstRows[next] < end || continuing.get(next) ? next : next - 1;
    }

    /** About how many values, and stored bytes, come before a row. */
    Page.Size before(int row) {
        int chunk = firstRows.length - 1;
        if (row == firstRows[chunk]) {
            return new Page.Size(firstValues[chunk], (double) offsets[chunk]);
        }
        chunk = startOf(row, 0);
        double rest = continuing.get(chunk) ? 0.5 : 0;
        double parts = firstRows[chunk + 1] - firstRows[chunk] + rest - (continuing.get(chunk + 1) ? 0.5 : 0);
        double share = (row - firstRows[chunk] + rest) / parts;
        return new Page.Size(
                firstValues[chunk] + share * values(chunk),
                offsets[chunk] + share * (offsets[chunk + 1] - offsets[chunk]));
    }
}
