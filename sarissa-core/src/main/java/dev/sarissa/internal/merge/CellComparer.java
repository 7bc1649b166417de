package dev.sarissa.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.computed.SameValues;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Addresses;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.scan.RowSource;
import dev.sarissa.types.Batches;
import dev.sarissa.work.RowEditor;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Compares given values with those that the table has, and assigns the ones that differ. */
final class CellComparer {
    private final TableContext table;
    private final RootContent read;
    private final List<Column> columns;
    private final RowEditor.Sink edits;
    private long updatedRows;

    /** A column that the version lacks is null there. */
    CellComparer(TableContext table, RootContent read, List<Column> columns, RowEditor.Sink edits) {
        this.table = table;
        this.read = read;
        this.columns = columns;
        this.edits = edits;
    }

    long updatedRows() {
        return updatedRows;
    }

    /** Takes values of its columns for the rows at some ascending addresses. */
    void accept(long[] addresses, VectorSchemaRoot values) {
        List<BitSet> differing =
                Stream.generate(BitSet::new).limit(columns.size()).toList();
        Iterator<FragmentSlice> slices = slices(addresses);
        int[] done = {0};
        Batches.drain(table.reader().readAll(slices, columns), stored -> {
            for (int i = 0; i < columns.size(); i++) {
                compare(columns.get(i), stored.getVector(i), values.getVector(i), done[0], differing.get(i));
            }
            done[0] += stored.getRowCount();
        });
        BitSet updated = new BitSet();
        for (int i = 0; i < columns.size(); i++) {
            assign(addresses, values.getVector(i), columns.get(i), differing.get(i));
            updated.or(differing.get(i));
        }
        updatedRows += updated.cardinality();
    }

    private Iterator<FragmentSlice> slices(long[] addresses) {
        RowSource source = new RowSource.Committed(read);
        return Addresses.byFragment(addresses).entrySet().stream()
                .map(rows -> source.slice(rows.getKey(), requireNonNull(read.fragment(rows.getKey())), columns)
                        .showing(rows.getValue()))
                .iterator();
    }

    /** A null for a computed cell means that the sender has no value, and not that the cell should have none. */
    private static void compare(Column column, FieldVector stored, FieldVector given, int first, BitSet differing) {
        boolean skipsNulls = column.isComputed();
        for (int row = 0, rows = stored.getValueCount(); row < rows; row++) {
            if (!(skipsNulls && given.isNull(first + row)) && !SameValues.at(stored, row, given, first + row)) {
                differing.set(first + row);
            }
        }
    }

    private void assign(long[] addresses, FieldVector values, Column column, BitSet rows) {
        if (rows.cardinality() == addresses.length) {
            edits.assign(addresses, values);
        } else if (!rows.isEmpty()) {
            Runs runs = new Runs();
            rows.stream().forEach(row -> runs.add(0, row, 1));
            try (FieldVector some = column.field().createVector(table.files().allocator())) {
                Gather.copy(List.of(values), runs, some);
                edits.assign(rows.stream().mapToLong(row -> addresses[row]).toArray(), some);
            }
        }
    }
}
