package dev.sarissa.internal.write;

import dev.sarissa.FragmentWriter;
import dev.sarissa.Session;
import dev.sarissa.WriteOptions;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Addresses;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.work.RowEditor;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** An editor of one version. */
public record TableEditor(
        TableAddress table,
        long version,
        long epoch,
        long cutoffMillis,
        TableSchema schema,
        List<Integer> clusterFields)
        implements RowEditor {

    public static TableEditor of(TableContext table, RootContent read) {
        return of(table, read, read.schema());
    }

    /** An editor for a schema with columns that the version does not have yet. */
    public static TableEditor of(TableContext table, RootContent read, TableSchema schema) {
        Header header = read.header();
        return new TableEditor(
                table.address(),
                read.root().version(),
                header.epoch(),
                header.retention().cutoffMillis(),
                schema,
                header.config().clusterFields());
    }

    @Override
    public FragmentWriter writer(WriteOptions options) {
        return new RowWriter(table, schema, clusterFields, epoch, cutoffMillis, options);
    }

    @Override
    public Sink open(Session session) {
        return new Output(table.in(session));
    }

    private final class Output implements Sink {
        private final TableContext table;
        private final long startMillis;
        private final Supplier<ObjectId> ids;
        private final SortedMap<Long, RoaringBitmap> deleted = new TreeMap<>();
        private final Map<Integer, CellWriter> columns = new TreeMap<>();
        private final Map<Integer, List<WrittenCells>> assigned = new TreeMap<>();
        private boolean open = true;
        private boolean finished;

        Output(TableContext table) {
            this.table = table;
            startMillis = Math.max(table.environment().nowMillis(), cutoffMillis);
            ids = table.storage().ids(ObjectId.NO_OWNER, startMillis);
        }

        @Override
        public void delete(long rowAddress) {
            checkOpen();
            checkOffset(rowAddress);
            Addresses.add(deleted, rowAddress);
        }

        /** No fragment has such a row, and no row set can hold it until the commit checks the rest. */
        private void checkOffset(long address) {
            if (Fragment.offsetOf(address) < 0) {
                throw Addresses.noRow(version, Fragment.idOf(address), Fragment.offsetOf(address));
            }
        }

        private void checkOpen() {
            if (!open) {
                throw new IllegalStateException("The sink is finished, closed or has failed");
            }
        }

        @Override
        public void assign(long[] rowAddresses, FieldVector values) {
            checkOpen();
            Arrays.stream(rowAddresses).forEach(this::checkOffset);
            Column column = schema.require(values.getName()).checkAssignable(clusterFields);
            if (CellWriter.checkCount(rowAddresses, values.getValueCount()) > 0) {
                open = false; // A failure may leave values without their addresses, so nothing can follow it.
                columns.computeIfAbsent(
                                column.id(),
                                id -> new CellWriter(table, List.of(column), ids, CellWriter.Sharing.UPDATES))
                        .write(version, rowAddresses, asBatch(values));
                open = true;
            }
        }

        /** A vector of an extension type may give the field of its storage, under any name. */
        private static VectorSchemaRoot asBatch(FieldVector values) {
            Field given = values.getField();
            Field named = new Field(values.getName(), given.getFieldType(), given.getChildren());
            return new VectorSchemaRoot(List.of(named), List.of(values), values.getValueCount());
        }

        @Override
        public Result finish() {
            checkOpen();
            open = false;
            columns.forEach((fieldId, writer) -> assigned.put(fieldId, writer.finish()));
            Map<Long, RowSet> stored = new TreeMap<>();
            deleted.forEach(
                    (fragmentId, rows) -> stored.put(fragmentId, table.storage().store(rows, ids)));
            finished = true;
            return new EditShare(TableEditor.this.table, version, startMillis, stored, assigned);
        }

        @Override
        public void close() {
            open = false;
            columns.values().forEach(CellWriter::close);
            if (!finished) {
                assigned.values().forEach(cells -> CellWriter.discard(table, cells));
                assigned.clear();
            }
            columns.clear();
        }
    }
}
