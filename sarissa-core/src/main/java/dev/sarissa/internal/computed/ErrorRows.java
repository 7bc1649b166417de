package dev.sarissa.internal.computed;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowError;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.scan.batch.SliceReader;
import dev.sarissa.types.KnownSchemaReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.roaringbitmap.RoaringBitmap;

/** The failed cells of a column, read a fragment at a time. */
public final class ErrorRows extends KnownSchemaReader {
    private static final int BATCH_ROWS = 4096;
    private static final Schema SCHEMA = new Schema(List.of(
            Column.ROW_ID.field(),
            Field.notNullable("type", ArrowType.Utf8.INSTANCE),
            Field.notNullable("message", ArrowType.Utf8.INSTANCE)));

    private final ColumnCells column;
    private final CellReads reads;
    private final Iterator<Entry<Fragment>> fragments;
    private final Deque<Map.Entry<Long, RowError>> ready = new ArrayDeque<>();

    public ErrorRows(Content content, SliceReader reader, String name, BufferAllocator allocator) {
        super(allocator, SCHEMA);
        Column computed = content.schema().requireComputed(name);
        column = new ColumnCells(content, computed.id(), computed.definition());
        reads = new CellReads(content, reader);
        fragments = new FragmentSearch(content, 0)
                .withFailures(computed.id())
                .fragments()
                .iterator();
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        while (ready.size() < BATCH_ROWS && fragments.hasNext()) {
            read(fragments.next());
        }
        VectorSchemaRoot batch = getVectorSchemaRoot();
        batch.allocateNew();
        int rows = Math.min(BATCH_ROWS, ready.size());
        for (int row = 0; row < rows; row++) {
            Map.Entry<Long, RowError> next = ready.remove();
            ((BigIntVector) batch.getVector(0)).setSafe(row, next.getKey());
            ((VarCharVector) batch.getVector(1))
                    .setSafe(row, next.getValue().type().getBytes(UTF_8));
            ((VarCharVector) batch.getVector(2))
                    .setSafe(row, next.getValue().message().getBytes(UTF_8));
        }
        batch.setRowCount(rows);
        return rows > 0;
    }

    private void read(Entry<Fragment> entry) {
        ColumnGraph.InFragment states = new ColumnGraph(column.content()).in(entry.key(), entry.value(), reads);
        RoaringBitmap failed = states.partition(column).failed();
        SortedMap<Integer, RowError> byRow = new TreeMap<>();
        states.states(column).failures().forEach((error, rows) -> {
            for (int row : RoaringBitmap.and(rows, failed)) {
                byRow.put(row, error);
            }
        });
        PrimitiveIterator.OfLong ids =
                Arrays.stream(reads.rowIds(entry.key(), entry.value(), failed)).iterator();
        byRow.values().forEach(error -> ready.add(Map.entry(ids.nextLong(), error)));
    }
}
