package dev.sarissa.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.internal.computed.CellReads;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.types.Casts;
import dev.sarissa.types.ColumnTypes;
import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads the changed rows of some fragments. One reader serves them all, and so reads ahead across them. */
final class ChangeRows extends KnownSchemaReader {
    private final TableChanges changes;
    private final Pairing pairing;
    private final List<Column> columns;
    private final CellReads reads;
    private final Iterator<Entry<Fragment>> shrunk;
    private final Iterator<Entry<Fragment>> grown;
    private final ArrowReader rows;

    /** The rows that are found and not yet given to the reader, and those that it has and has not begun to return. */
    private final Deque<Found> found = new ArrayDeque<>();

    private final Deque<Found> ahead = new ArrayDeque<>();
    private byte[] change = {};
    private int rowsLeft;

    private record Found(String change, FragmentSlice slice) {}

    ChangeRows(TableChanges changes, Pairing pairing, TouchedFragments touched) {
        super(changes.table().files().allocator(), changes.schema());
        this.changes = changes;
        this.pairing = pairing;
        columns = changes.columns();
        reads = new CellReads(changes.later(), changes.table().reader());
        shrunk = TouchedFragments.in(changes.earlier(), touched.shrunk()).iterator();
        grown = TouchedFragments.in(changes.later(), touched.grown()).iterator();
        rows = changes.table().reader().readAll(Pull.iterator(this::nextSlice), columns);
    }

    private @Nullable FragmentSlice nextSlice() {
        while (found.isEmpty()) {
            if (shrunk.hasNext()) {
                findDeleted(shrunk.next());
            } else if (grown.hasNext()) {
                findWritten(grown.next());
            } else {
                return null;
            }
        }
        ahead.add(found.remove());
        return ahead.getLast().slice();
    }

    private void findDeleted(Entry<Fragment> entry) {
        add("delete", entry, pairing.lost(entry.key(), entry.value()), column -> {
            Column then = earlierColumn(column);
            return then == null ? List.of() : changes.earlier().layers(then.id(), entry.key(), entry.value());
        });
    }

    /** An overwrite with a schema makes every column a new one. A deleted row then shows its values under the same names and types. */
    private @Nullable Column earlierColumn(Column column) {
        TableSchema schema = changes.earlier().schema();
        if (column.equals(Column.ROW_ID) || schema.find(column.id()) != null) {
            return column;
        }
        Column namesake = schema.find(column.stored().getName());
        boolean standsIn = namesake != null
                && changes.later().schema().find(namesake.id()) == null
                && ColumnTypes.sameType(namesake.field(), column.stored());
        return standsIn ? namesake : null;
    }

    private void findWritten(Entry<Fragment> entry) {
        Descent descent = pairing.descent(entry.key(), entry.value(), changes.watched());
        RoaringBitmap updated = new RoaringBitmap();
        for (int fieldId : changes.watched()) {
            RoaringBitmap written = RoaringBitmap.andNot(descent.written(fieldId), updated);
            if (!written.isEmpty()) {
                List<Values> before = descent.earlierValues(changes.earlier(), fieldId, written);
                updated.or(RoaringBitmap.andNot(
                        written, reads.unchanged(fieldId, entry.key(), entry.value(), before, written)));
            }
        }
        Function<Column, List<Values>> layers =
                column -> changes.later().layers(column.id(), entry.key(), entry.value());
        add("update", entry, updated, layers);
        add(
                "insert",
                entry,
                RoaringBitmap.andNot(entry.value().live(changes.table().storage()), descent.inherited()),
                layers);
    }

    private void add(String kind, Entry<Fragment> entry, RoaringBitmap offsets, Function<Column, List<Values>> layers) {
        if (!offsets.isEmpty()) {
            FragmentSlice whole = new FragmentSlice(
                    entry.key(),
                    entry.value().rows(),
                    RowSet.EMPTY,
                    columns.stream().map(layers).toList());
            found.add(new Found(kind, whole.showing(offsets)));
        }
    }

    /** A batch never spans slices, so counting rows tells which one it is of. */
    @Override
    public boolean loadNextBatch() throws IOException {
        VectorSchemaRoot batch = getVectorSchemaRoot();
        batch.clear();
        if (!rows.loadNextBatch()) {
            return false;
        }
        if (rowsLeft == 0) {
            Found next = ahead.remove();
            change = next.change().getBytes(UTF_8);
            rowsLeft = next.slice().visibleRows();
        }
        VectorSchemaRoot values = rows.getVectorSchemaRoot();
        for (int i = 0; i < columns.size(); i++) {
            Casts.share(values.getVector(i), batch.getVector(i));
        }
        VarCharVector kinds = (VarCharVector) batch.getVector(columns.size());
        kinds.allocateNew((long) change.length * values.getRowCount(), values.getRowCount());
        for (int row = 0; row < values.getRowCount(); row++) {
            kinds.set(row, change);
        }
        batch.setRowCount(values.getRowCount());
        rowsLeft -= values.getRowCount();
        return true;
    }

    @Override
    protected void closeReadSource() throws IOException {
        rows.close();
    }
}
