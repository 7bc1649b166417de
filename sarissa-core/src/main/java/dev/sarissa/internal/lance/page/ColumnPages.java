package dev.sarissa.internal.lance.page;

import static dev.sarissa.internal.lance.page.FileLayout.COLUMN_PAGES;
import static dev.sarissa.internal.lance.page.FileLayout.ENTRY_BYTES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_BYTES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_COLUMN_COUNT;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_COLUMN_TABLE;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_VERSION;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_BUFFER_OFFSETS;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_BUFFER_SIZES;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_ROWS;

import dev.sarissa.internal.object.MalformedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one column of a file. It serves one read at a time. Damage shows as a {@link
 * MalformedException}, if it shows: pages have no checksums.
 */
public final class ColumnPages {
    private static final int VERSION_2_1 = 2 | 1 << Short.SIZE;

    private static final int[] PAGE_TO_LAYOUT = {4, 2, 1, 2};
    private static final int MINI_BLOCK = 1;
    private static final int ALL_NULL = 2;
    private static final int FULL_ZIP = 3;

    private final Shape shape;
    private final List<Page> pages;
    private final int[] firstRows;
    private long heldBytes;

    private ColumnPages(Shape shape, List<Page> pages, int[] firstRows) {
        this.shape = shape;
        this.pages = pages;
        this.firstRows = firstRows;
        heldBytes = pages.stream().mapToLong(Page::heldBytes).sum();
    }

    /** Whether columns of a field can have pages that are decoded here. */
    public static boolean isFlat(Field field) {
        return Shape.of(field) != null;
    }

    /** The pages of the physical column at {@code index}, of the {@code count} that a file has, if all are of known layouts. */
    public static Optional<ColumnPages> open(FileWindow file, int index, int count, Field field, int rows)
            throws IOException {
        Shape shape = Shape.of(field);
        byte[] footer = file.copy(file.size() - FOOTER_BYTES, FOOTER_BYTES);
        if (shape == null
                || Words.get(footer, FOOTER_VERSION, Integer.BYTES) != VERSION_2_1
                || Words.get(footer, FOOTER_COLUMN_COUNT, Integer.BYTES) != count) {
            return Optional.empty();
        }
        byte[] entry =
                file.copy(Words.get(footer, FOOTER_COLUMN_TABLE, Long.BYTES) + (long) index * ENTRY_BYTES, ENTRY_BYTES);
        List<Proto> described = new Proto(ByteBuffer.wrap(
                        file.copy(Words.get(entry, 0, Long.BYTES), Words.get(entry, Long.BYTES, Long.BYTES))))
                .all(COLUMN_PAGES);
        List<Page> pages = new ArrayList<>();
        int[] firstRows = new int[described.size() + 1];
        for (Proto description : described) {
            int pageRows = Words.size(description.number(PAGE_ROWS));
            Page page = pageRows > 0 ? page(file, description, pageRows, shape) : null;
            if (page == null) {
                return Optional.empty();
            }
            firstRows[pages.size() + 1] = Words.size((long) firstRows[pages.size()] + pageRows);
            pages.add(page);
        }
        if (firstRows[pages.size()] != rows) {
            throw new MalformedException("the pages of a column do not add up to its rows");
        }
        return Optional.of(new ColumnPages(shape, pages, firstRows));
    }

    private static @Nullable Page page(FileWindow file, Proto description, int rows, Shape shape) {
        Extents buffers =
                Extents.within(file, description.numbers(PAGE_BUFFER_OFFSETS), description.numbers(PAGE_BUFFER_SIZES));
        Proto layout = description.child(PAGE_TO_LAYOUT);
        if (!layout.hasOnly(MINI_BLOCK, ALL_NULL, FULL_ZIP)) {
            return null;
        }
        if (layout.has(MINI_BLOCK)) {
            return ChunkedPage.of(layout.child(MINI_BLOCK), buffers, rows, shape);
        }
        if (layout.has(FULL_ZIP)) {
            return ZippedPage.of(layout.child(FULL_ZIP), buffers, rows, shape);
        }
        return layout.has(ALL_NULL) ? NullPage.of(layout.child(ALL_NULL), buffers, rows) : null;
    }

    /** About how much memory it holds. That grows as pages are first read. */
    public long heldBytes() {
        return heldBytes;
    }

    /** Replaces the content of a vector of the column's type. */
    public void read(FileWindow file, RowRuns runs, FieldVector target) throws IOException {
        try (VectorSink out = new VectorSink(shape, runs.rows(), target.getAllocator())) {
            Chunk chunk = new Chunk();
            int run = 0;
            for (int row = 0; run < runs.count(); ) {
                int found = Arrays.binarySearch(firstRows, Math.max(row, runs.start(run)));
                int index = found >= 0 ? found : -found - 2;
                Page page = pages.get(index);
                long heldBefore = page.heldBytes();
                page.load(file);
                heldBytes += page.heldBytes() - heldBefore;
                row = firstRows[index + 1];
                run = new PageRead(page, firstRows[index], row, runs, file).run(run, chunk, out);
            }
            out.loadInto(target);
        }
    }
}
