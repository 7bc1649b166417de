package dev.sarissa.internal.lance.page;

import java.io.IOException;

/**
 * The part of a read that falls in one page. Blocks that are wanted and lie close are fetched together.
 *
 * @param firstRow the page's first row in its file
 * @param endRow the row after its last
 */
record PageRead(Page page, int firstRow, int endRow, RowRuns runs, FileWindow file) {
    /** Copying this many bytes takes about as long as one more call to the system. */
    private static final int GAP_BYTES_MAX = 4 << 10;

    /** A window of this size stays in the processor's cache until it is decoded. */
    private static final int WINDOW_BYTES = 64 << 10;

    /** Reads from a run on, and returns the first that has rows in a later page. */
    int run(int firstRun, Chunk chunk, VectorSink out) throws IOException {
        int entered = -1;
        for (int run = firstRun; run < runs.count(); run++) {
            int from = from(run);
            int to = to(run);
            if (from >= to) {
                return run;
            }
            if (page.isVerbatim() && page.offset(to) - page.offset(from) > GAP_BYTES_MAX) {
                file.read(page.offset(from), out.claimFixed(to - from));
            } else {
                for (int block = page.blockOf(from); from < to; block++) {
                    long offset = page.offset(block);
                    if (block != entered) {
                        if (!file.holds(offset, page.offset(block + 1))) {
                            file.moveTo(offset, Math.max(page.offset(block + 1), reach(run, offset)));
                        }
                        page.enter(file.bytes(), file.indexOf(offset), block, chunk);
                        entered = block;
                    }
                    int first = page.firstRow(block);
                    int stop = Math.min(to, page.firstRow(block + 1));
                    page.decode(file.bytes(), file.indexOf(offset), chunk, from - first, stop - first, out);
                    from = stop;
                }
            }
            if (runs.end(run) > endRow) {
                return run;
            }
        }
        return runs.count();
    }

    /** Where a window should end that starts at a block of a run. */
    private long reach(int run, long start) {
        long end = endOffset(run);
        for (int next = run + 1; next < runs.count() && end - start < WINDOW_BYTES && from(next) < to(next); next++) {
            if (page.offset(page.blockOf(from(next))) - end > GAP_BYTES_MAX) {
                break;
            }
            end = endOffset(next);
        }
        return Math.min(end, start + WINDOW_BYTES);
    }

    private long endOffset(int run) {
        return page.offset(page.blockOf(to(run) - 1) + 1);
    }

    private int from(int run) {
        return Math.max(runs.start(run), firstRow) - firstRow;
    }

    private int to(int run) {
        return Math.min(runs.end(run), endRow) - firstRow;
    }
}
