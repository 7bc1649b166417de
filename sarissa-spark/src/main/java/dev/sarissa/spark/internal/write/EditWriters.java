package dev.sarissa.spark.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.NewFragment;
import dev.sarissa.Session;
import dev.sarissa.spark.internal.types.Cells;
import dev.sarissa.spark.internal.types.RowBuffer;
import dev.sarissa.spark.internal.types.SparkTypes;
import dev.sarissa.work.RowEditor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Makes each task's writer of deletions, changed cells and new rows.
 *
 * @param keptOnNull the columns in which a new null means that the statement has no value, and leaves the cell as it is
 * @param hidesColumns whether the table has columns that Spark's rows lack
 */
record EditWriters(
        RowEditor editor,
        RowWriters inserts,
        List<String> clusterColumns,
        List<String> keptOnNull,
        boolean hidesColumns)
        implements DeltaWriterFactory {

    @Override
    public DeltaWriter<InternalRow> createWriter(int partitionId, long taskId) {
        return new Task(inserts.settings().taskSession());
    }

    private final class Task implements DeltaWriter<InternalRow> {
        private final RowEditor.Sink edits;
        private final DataType[] types;
        private final int[] clusterOrdinals;
        private final boolean[] isKeptOnNull;
        private final RowBuffer[] changed;
        private long bufferedBytes;
        private RowWriters.@Nullable Task inserted;
        private RowWriters.@Nullable Task moves;

        Task(Session session) {
            edits = editor.open(session);
            List<Field> fields = inserts.fields();
            types = SparkTypes.requireAll(fields);
            clusterOrdinals = IntStream.range(0, fields.size())
                    .filter(i -> clusterColumns.contains(fields.get(i).getName()))
                    .toArray();
            isKeptOnNull = new boolean[fields.size()];
            for (int i = 0; i < isKeptOnNull.length; i++) {
                isKeptOnNull[i] = keptOnNull.contains(fields.get(i).getName());
            }
            changed = new RowBuffer[fields.size()];
            Arrays.setAll(changed, i -> new RowBuffer(List.of(fields.get(i)), i, session.allocator()));
        }

        @Override
        public void delete(InternalRow metadata, InternalRow id) {
            edits.delete(id.getLong(0));
        }

        @Override
        public void update(InternalRow metadata, InternalRow id, InternalRow row) {
            InternalRow original = metadata.getStruct(0, types.length);
            for (int ordinal : clusterOrdinals) {
                if (!Cells.same(types[ordinal], original, row, ordinal)) {
                    move(metadata, id, withKeptCells(row, original));
                    return;
                }
            }
            for (int i = 0; i < types.length; i++) {
                if (!isKept(row, i) && !Cells.same(types[i], original, row, i)) {
                    bufferedBytes += changed[i].add(id.getLong(0), row);
                }
            }
            if (bufferedBytes >= inserts.bufferBytes()) {
                flush();
            }
        }

        private boolean isKept(InternalRow row, int ordinal) {
            return isKeptOnNull[ordinal] && row.isNullAt(ordinal);
        }

        private InternalRow withKeptCells(InternalRow row, InternalRow original) {
            InternalRow whole = new GenericInternalRow(types.length);
            for (int i = 0; i < types.length; i++) {
                InternalRow from = isKept(row, i) ? original : row;
                if (!from.isNullAt(i)) {
                    whole.update(i, from.get(i, types[i]));
                }
            }
            return whole;
        }

        /** A row that changes its cluster value belongs in another fragment. */
        private void move(InternalRow metadata, InternalRow id, InternalRow row) {
            if (hidesColumns) {
                throw new InvalidInputException(
                        "Cannot change a cluster column: the row would move, and lose the columns that Spark cannot hold.");
            }
            delete(metadata, id);
            if (moves == null) {
                moves = inserts.omittingNothing().open();
            }
            moves.write(row);
        }

        @Override
        public void insert(InternalRow row) {
            if (inserted == null) {
                inserted = inserts.open();
            }
            inserted.write(row);
        }

        private void flush() {
            for (RowBuffer column : changed) {
                column.drain((addresses, batch) -> edits.assign(addresses, batch.getVector(0)));
            }
            bufferedBytes = 0;
        }

        @Override
        public Written commit() {
            flush();
            return new Written(
                    Stream.concat(fragments(inserted), fragments(moves).map(NewFragment::moved))
                            .toList(),
                    edits.finish());
        }

        private static Stream<NewFragment> fragments(RowWriters.@Nullable Task writer) {
            return writer == null ? Stream.empty() : writer.commit().fragments().stream();
        }

        @Override
        public void abort() {
            close();
        }

        @Override
        public void close() {
            RowWriters.Task rows = inserted;
            RowWriters.Task moved = moves;
            try (edits;
                    rows;
                    moved) {
                Stream.of(changed).forEach(RowBuffer::close);
            }
        }
    }
}
