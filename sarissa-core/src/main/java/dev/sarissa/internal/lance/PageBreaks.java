package dev.sarissa.internal.lance;

import static dev.sarissa.internal.lance.page.FileLayout.COLUMN_PAGES;
import static dev.sarissa.internal.lance.page.FileLayout.ENTRY_BYTES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_BYTES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_COLUMN_COUNT;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_COLUMN_TABLE;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_METADATA_START;
import static dev.sarissa.internal.lance.page.FileLayout.PAGE_ROWS;

import dev.sarissa.internal.lance.page.Proto;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.ObjIntConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of a file that one of Lance's batches must not run across.
 *
 * <p>Lance 7 miscounts the items of a page that holds lists of fixed-width values one by one. It then aborts the JVM if
 * the same batch has null items from another page. Its Java API does not tell where pages begin, so this reads the
 * column metadata of the file format.
 */
final class PageBreaks {
    // Protobuf field numbers, from Lance's file2.proto and encodings_v2_1.proto.
    private static final List<Integer> PAGE_TO_FULL_ZIP_LAYOUT = List.of(4, 2, 1, 2, 3);
    private static final int FULL_ZIP_REPETITION_BITS = 1;
    private static final int FULL_ZIP_BITS_PER_VALUE = 3;
    private static final int FULL_ZIP_LAYERS = 8;
    private static final int LAYER_VALID_ITEM = 1;
    private static final int LAYER_NULLABLE_ITEM = 3;

    private PageBreaks() {}

    /** The first row of each page but the first, in the columns that have such a page. The file must be sound. */
    static RoaringBitmap of(Path path) throws IOException {
        return of(Files.size(path), ranges(path));
    }

    /** The same for a file anywhere. */
    static RoaringBitmap of(long size, Ranges file) throws IOException {
        RoaringBitmap breaks = new RoaringBitmap();
        forEachColumn(size, file, (pages, column) -> {
            if (pages.size() > 1 && pages.stream().anyMatch(PageBreaks::isMiscounted)) {
                int row = 0;
                for (ByteBuffer page : pages.subList(0, pages.size() - 1)) {
                    row = Math.addExact(row, Math.toIntExact(Proto.number(page, PAGE_ROWS)));
                    breaks.add(row);
                }
            }
        });
        return breaks;
    }

    /** The physical columns of a 2.1 or later file that no batch size helps: see {@link StoredFields#needsFlag}. */
    static RoaringBitmap misreadColumns(long size, Ranges file) throws IOException {
        RoaringBitmap columns = new RoaringBitmap();
        forEachColumn(size, file, (pages, column) -> {
            if (pages.stream().anyMatch(PageBreaks::hasNullStructAboveList)) {
                columns.add(column);
            }
        });
        return columns;
    }

    /** Reads ranges of a file. */
    interface Ranges {
        byte[] read(long offset, int length) throws IOException;
    }

    static Ranges ranges(Path path) {
        return (offset, length) -> {
            try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
                byte[] bytes = new byte[length];
                file.seek(offset);
                file.readFully(bytes);
                return bytes;
            }
        };
    }

    /** All column metadata lies at a file's end, so two reads fetch it. */
    private static void forEachColumn(long size, Ranges file, ObjIntConsumer<List<ByteBuffer>> pages)
            throws IOException {
        ByteBuffer footer = tail(file, size, size - FOOTER_BYTES);
        long start = footer.getLong(FOOTER_METADATA_START);
        ByteBuffer metadata = tail(file, size, start);
        long tableBytes = (long) footer.getInt(FOOTER_COLUMN_COUNT) * ENTRY_BYTES;
        ByteBuffer table = slice(metadata, footer.getLong(FOOTER_COLUMN_TABLE) - start, tableBytes);
        for (int column = 0; table.hasRemaining(); column++) {
            pages.accept(Proto.values(slice(metadata, table.getLong() - start, table.getLong()), COLUMN_PAGES), column);
        }
    }

    /**
     * Splits a read into parts that cross no break. Where a break falls inside a batch, that batch gets parts of its own,
     * so that every other batch comes whole from one part.
     */
    static List<RoaringBitmap> split(RoaringBitmap rows, RoaringBitmap breaks, int batchRows) {
        long total = rows.getCardinality();
        SortedSet<Long> ends = new TreeSet<>();
        for (int row : breaks) {
            long before = rows.rankLong(row - 1);
            if (before > 0 && before < total) {
                long batchStart = before - before % batchRows;
                ends.addAll(List.of(batchStart, before, batchStart == before ? before : batchStart + batchRows));
            }
        }
        if (ends.isEmpty()) {
            return List.of(rows);
        }
        List<RoaringBitmap> parts = new ArrayList<>();
        long start = 0;
        for (long end : ends.subSet(1L, total)) {
            int next = rows.select((int) end);
            parts.add(rows.selectRange(start, next));
            start = next;
        }
        parts.add(rows.selectRange(start, rows.last() + 1L));
        return parts;
    }

    private static boolean isMiscounted(ByteBuffer page) {
        ByteBuffer layout = fullZipLayout(page);
        return Proto.number(layout, FULL_ZIP_REPETITION_BITS) > 0 && Proto.number(layout, FULL_ZIP_BITS_PER_VALUE) > 0;
    }

    /** A page lists its layers of nesting from the leaf outwards, each as one byte. */
    private static boolean hasNullStructAboveList(ByteBuffer page) {
        boolean aboveList = false;
        for (ByteBuffer layers : Proto.values(fullZipLayout(page), FULL_ZIP_LAYERS)) {
            while (layers.hasRemaining()) {
                byte layer = layers.get();
                if (aboveList && layer == LAYER_NULLABLE_ITEM) {
                    return true;
                }
                aboveList |= layer != LAYER_VALID_ITEM && layer != LAYER_NULLABLE_ITEM;
            }
        }
        return false;
    }

    /** The message of a page whose values lie one by one, and an empty one for any other page. */
    private static ByteBuffer fullZipLayout(ByteBuffer page) {
        ByteBuffer layout = page;
        for (int field : PAGE_TO_FULL_ZIP_LAYOUT) {
            layout = Proto.values(layout, field).stream().findFirst().orElse(ByteBuffer.allocate(0));
        }
        return layout;
    }

    private static ByteBuffer tail(Ranges file, long size, long offset) throws IOException {
        if (offset < 0 || offset > size) {
            throw new IOException("its column metadata lies outside it");
        }
        return ByteBuffer.wrap(file.read(offset, Math.toIntExact(size - offset)))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    private static ByteBuffer slice(ByteBuffer bytes, long offset, long length) throws IOException {
        if (offset < 0 || length < 0 || length > bytes.limit() - offset) {
            throw new IOException("its column metadata lies outside it");
        }
        return bytes.slice((int) offset, (int) length).order(ByteOrder.LITTLE_ENDIAN);
    }
}
