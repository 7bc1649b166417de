package dev.sarissa.internal.file.lance.decode;

import dev.sarissa.internal.file.lance.proto.FileProtos.ColumnMetadata;
import dev.sarissa.internal.file.lance.proto.FileProtos.PageMetadata;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The pages of a physical column, and which rows each has. */
public final class PageList {
    private final List<PageMetadata> pages;
    private final long[] firstRows;

    /** The rows of a read that lie in one page, counted from its first. */
    public record Share(int page, Ranges rows) {}

    public PageList(ColumnMetadata column) {
        pages = column.getPagesList().stream()
                .filter(page -> page.getRows() != 0)
                .toList();
        firstRows = new long[pages.size() + 1];
        for (int i = 0; i < pages.size(); i++) {
            PageMetadata page = pages.get(i);
            if (page.getBufferOffsetsCount() != page.getBufferSizesCount()) {
                throw new MalformedException("a page does not give the size of each buffer");
            }
            firstRows[i + 1] = firstRows[i] + Words.size(page.getRows());
        }
    }

    public int count() {
        return pages.size();
    }

    public long rows() {
        return firstRows[pages.size()];
    }

    public void requireRows(long rows) {
        if (rows() != rows) {
            throw new MalformedException("the pages of a column do not add up to its rows");
        }
    }

    public PageMetadata get(int page) {
        return pages.get(page);
    }

    /** Shares rows out among the pages, in order. Each row stands for {@code scale} rows of the column. */
    public List<Share> share(Ranges rows, long scale) {
        List<Share> shares = new ArrayList<>(1);
        int page = -1;
        Ranges open = new Ranges();
        for (int run = 0; run < rows.count(); run++) {
            long end = rows.end(run) * scale;
            if (end > rows()) {
                throw new MalformedException("the pages of a column do not add up to its rows");
            }
            for (long row = rows.start(run) * scale; row < end; ) {
                if (row >= firstRows[page + 1]) {
                    int found = Arrays.binarySearch(firstRows, row);
                    page = found >= 0 ? found : -found - 2;
                    open = new Ranges();
                    shares.add(new Share(page, open));
                }
                long stop = Math.min(end, firstRows[page + 1]);
                open.add(row - firstRows[page], stop - firstRows[page]);
                row = stop;
            }
        }
        return shares;
    }
}
