package dev.sarissa.internal.change;

import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.RowSet;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.table.TableContext;
import dev.sarissa.internal.tree.Entry;
import dev.sarissa.internal.write.AddressRuns;
import dev.sarissa.internal.write.ValueWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes new values of one column by row address, with the rows of many fragments in one file. */
final class CellWriter {
    private final TableContext table;
    private final Column column;
    private final Supplier<ObjectId> ids;
    private final AddressRuns runs = new AddressRuns();
    private final List<Entry<RowSet>> inOpenFile = new ArrayList<>();
    private final List<Update.Part> parts = new ArrayList<>();
    private @Nullable ValueWriter openFile;

    CellWriter(TableContext table, Column column, Supplier<ObjectId> ids) {
        this.table = table;
        this.column = column;
        this.ids = ids;
    }

    /** There must be at least one address. */
    void write(long[] addresses, FieldVector values) {
        if (openFile != null && UpdateWriter.isFull(openFile, addresses.length)) {
            finishFile(openFile);
        }
        if (openFile == null) {
            openFile = new ValueWriter(table.files(), ids.get(), List.of(column));
        }
        openFile.write(VectorSchemaRoot.of(values));
        for (int next = runs.extend(addresses, 0); next < addresses.length; next = runs.extend(addresses, next)) {
            cutRun();
        }
    }

    private void cutRun() {
        Entry<RoaringBitmap> run = runs.cut();
        inOpenFile.add(new Entry<>(run.key(), table.storage().store(run.value(), ids)));
    }

    private void finishFile(ValueWriter file) {
        try (file) {
            openFile = null;
            cutRun();
            parts.addAll(Update.Part.consecutive(file.finish(), inOpenFile));
            inOpenFile.clear();
        }
    }

    List<Update.Part> finish() {
        if (openFile != null) {
            finishFile(openFile);
        }
        return List.copyOf(parts);
    }

    /** Removes every file, finished or not. */
    void discard() {
        if (openFile != null) {
            openFile.close();
        }
        parts.stream().map(Update.Part::file).distinct().forEach(table.files()::discardWithIndexes);
    }
}
