package dev.sarissa.internal.file.lance.array;

import dev.sarissa.internal.storage.object.MalformedException;

/**
 * Where each row of a page ends, among the page's bytes or the items of its lists. It starts where the one before ends.
 *
 * @param nullAdjustment what is added to the end of a null
 * @param limit the greatest end that there can be
 */
record Ends(PageBytes words, int width, long nullAdjustment, long limit) {
    void want(long from, long to) {
        long first = Math.max(0, from - 1);
        words.want(first * width, (to - first) * width);
    }

    /** Where a row starts. The count of rows gives the end of the last. */
    long start(long row) {
        return row == 0 ? 0 : end(stored(row - 1), 0);
    }

    /** What a run of rows spans. */
    long length(long from, long to) {
        long start = start(from);
        return end(stored(to - 1), start) - start;
    }

    long stored(long row) {
        return words.word(row * width, width);
    }

    boolean isNull(long stored) {
        return stored >= nullAdjustment;
    }

    /** The end of a row, from what is stored for it and its start. */
    long end(long stored, long start) {
        long end = isNull(stored) ? stored - nullAdjustment : stored;
        if (end < start || end > limit || end >= nullAdjustment) {
            throw new MalformedException("the offsets of a page do not fit the page");
        }
        return end;
    }
}
