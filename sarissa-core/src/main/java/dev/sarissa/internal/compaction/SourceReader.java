package dev.sarissa.internal.compaction;

import dev.sarissa.internal.data.Batches;
import dev.sarissa.internal.model.BirthFile;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.FileColumn;
import dev.sarissa.internal.model.Fragment;
import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.model.Values;
import dev.sarissa.internal.table.TableContext;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Reads the live rows of a task's sources in order. Runs of tiny, unchanged fragments are read as one file. */
final class SourceReader {
    private static final int TINY_ROWS = 1024;
    private static final long TINY_BYTES = 32 << 10;
    private static final int RUN_MIN = 8;
    private static final int RUN_MAX = 256;

    private final TableContext table;
    private final List<Column> columns;
    private final Consumer<VectorSchemaRoot> batches;

    /** The last of the columns is the row id. */
    SourceReader(TableContext table, List<Column> columns, Consumer<VectorSchemaRoot> batches) {
        this.table = table;
        this.columns = columns;
        this.batches = batches;
    }

    void read(List<Source> sources) {
        int unread = 0;
        for (int start = 0; start < sources.size(); ) {
            int end = runEnd(sources, start);
            if (end - start >= RUN_MIN) {
                readEach(sources.subList(unread, start));
                unread = readJoined(sources.subList(start, end)) ? end : start;
            }
            start = Math.max(end, start + 1);
        }
        readEach(sources.subList(unread, sources.size()));
    }

    private int runEnd(List<Source> sources, int start) {
        int end = start;
        while (end < Math.min(sources.size(), start + RUN_MAX)
                && isPlain(sources.get(end))
                && birth(sources.get(end))
                        .fieldIds()
                        .equals(birth(sources.get(start)).fieldIds())) {
            end++;
        }
        return end;
    }

    private static BirthFile birth(Source source) {
        return source.fragment().files().get(0);
    }

    /** Whether a tiny file that the fragment was born with holds all its rows, just as they are to be copied. */
    private boolean isPlain(Source source) {
        Fragment fragment = source.fragment();
        if (fragment.files().size() != 1
                || fragment.deleted().count() > 0
                || fragment.rows() > TINY_ROWS
                || fragment.bytes() > TINY_BYTES) {
            return false;
        }
        return columns.stream().allMatch(column -> {
            FileColumn born = fragment.birthColumn(column.id());
            return born == null
                    ? column.equals(Column.ROW_ID)
                    : source.layers(column.id()).equals(List.of(Values.whole(born)));
        });
    }

    private void readEach(List<Source> sources) {
        if (sources.isEmpty()) {
            return;
        }
        Iterator<FragmentSlice> slices = sources.stream()
                .filter(source -> source.fragment().liveRows() > 0)
                .map(source -> source.slice(columns, source.fragment().deleted()))
                .iterator();
        Batches.drain(table.sourceReader(file -> true).readAll(slices, columns), batches);
    }

    private boolean readJoined(List<Source> run) {
        List<Integer> fieldIds = birth(run.get(0)).fieldIds();
        List<Column> stored = columns.stream()
                .filter(column -> fieldIds.contains(column.id()))
                .toList();
        Optional<ArrowReader> joined = table.files()
                .readJoined(
                        run.stream().map(source -> birth(source).file()).toList(),
                        stored.stream()
                                .map(column -> fieldIds.indexOf(column.id()))
                                .toList(),
                        stored.stream().map(Column::field).toList(),
                        TINY_ROWS,
                        table.environment().executor());
        joined.ifPresent(
                reader -> Batches.drain(reader, stored.size() == columns.size() ? batches : withAddresses(run)));
        return joined.isPresent();
    }

    /** A fragment that stores no row ids has its addresses as ids. */
    private Consumer<VectorSchemaRoot> withAddresses(List<Source> run) {
        long[] all = new long
                [run.stream().mapToInt(source -> source.fragment().rows()).sum()];
        int next = 0;
        for (Source source : run) {
            for (int offset = 0; offset < source.fragment().rows(); offset++) {
                all[next++] = Fragment.address(source.id(), offset);
            }
        }
        LongBuffer addresses = LongBuffer.wrap(all);
        return batch -> {
            try (BigIntVector ids =
                    new BigIntVector(Column.ROW_ID.field(), table.files().allocator())) {
                ids.allocateNew(batch.getRowCount());
                for (int row = 0; row < batch.getRowCount(); row++) {
                    ids.set(row, addresses.get());
                }
                ids.setValueCount(batch.getRowCount());
                List<FieldVector> vectors = new ArrayList<>(batch.getFieldVectors());
                vectors.add(ids);
                batches.accept(new VectorSchemaRoot(vectors));
            }
        };
    }
}
