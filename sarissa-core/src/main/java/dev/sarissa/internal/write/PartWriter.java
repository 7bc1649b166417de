package dev.sarissa.internal.write;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.sink.ValueWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes the parts of an update, with the rows of many fragments in one file. */
final class PartWriter {
    private static final int FILE_ROWS = 1 << 20;
    private static final long FILE_BYTES = 1L << 30;

    private final TableContext table;
    private final List<Column> columns;
    private final Supplier<ObjectId> ids;
    private final List<Entry<RowSet>> inOpenFile = new ArrayList<>();
    private final List<WrittenCells> parts = new ArrayList<>();
    private @Nullable ValueWriter openFile;

    PartWriter(TableContext table, List<Column> columns, Supplier<ObjectId> ids) {
        this.table = table;
        this.columns = columns;
        this.ids = ids;
    }

    /** Whether this many more rows would end the open file. All of its rows must be placed before that. */
    boolean isFull(int moreRows) {
        return openFile != null && (moreRows > FILE_ROWS - openFile.rows() || openFile.bytesInMemory() > FILE_BYTES);
    }

    ValueWriter fileFor(int rows) {
        if (isFull(rows)) {
            finishFile();
        }
        if (openFile == null) {
            openFile = new ValueWriter(table.files(), ids.get(), columns);
        }
        return openFile;
    }

    /** Says which rows of the table the open file's next rows are. */
    void place(long fragmentId, RoaringBitmap rows) {
        inOpenFile.add(new Entry<>(fragmentId, table.storage().store(rows, ids)));
    }

    private void finishFile() {
        if (openFile == null) {
            return;
        }
        WrittenFile file = openFile.finish();
        openFile = null;
        int firstRow = 0;
        for (Entry<RowSet> rows : inOpenFile) {
            parts.add(new WrittenCells(rows.key(), rows.value(), file, firstRow));
            firstRow += rows.value().count();
        }
        inOpenFile.clear();
    }

    List<WrittenCells> finish() {
        finishFile();
        return List.copyOf(parts);
    }

    /** Removes every file, finished or not. */
    void discard() {
        if (openFile != null) {
            openFile.close();
        }
        parts.stream().map(WrittenCells::file).distinct().forEach(table.files()::discardWithIndexes);
    }
}
