package dev.sarissa.internal.file.lance.array;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.lance.decode.BufferSink;
import dev.sarissa.internal.file.lance.decode.ColumnDecoder;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectCache;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/** A list. Its items are read once its ends have told which they are. */
final class ListPart implements ColumnDecoder {
    private final PhysicalColumn column;
    private final int offsetBytes;
    private final ObjectCache cache;

    /** By page, and then in all: how many items the pages before it have. */
    private final long[] firstItems;

    private final ColumnDecoder items;

    private record Lists(Ends ends, long firstItem) {}

    /** {@code items} makes the part for the items, given how many there are. */
    ListPart(PhysicalColumn column, int offsetBytes, LongFunction<ColumnDecoder> items, ObjectCache cache) {
        this.column = column;
        this.offsetBytes = offsetBytes;
        this.cache = cache;
        firstItems = new long[column.pageCount() + 1];
        for (int page = 0; page < column.pageCount(); page++) {
            firstItems[page + 1] = Math.addExact(
                    firstItems[page], PageArrays.lists(column.page(page)).getItems());
        }
        this.items = items.apply(firstItems[column.pageCount()]);
    }

    @Override
    public Consumer<FieldVector> read(Ranges rows, Decoding decoding) {
        decoding.budget().foresee(rows.total() * offsetBytes);
        int count = Words.size(rows.total());
        Fetch fetch = new Fetch(decoding.rounds(), cache);
        List<PhysicalColumn.Run<Lists>> runs = locate(rows, fetch);
        BufferSink offsets = decoding.sink((count + 1L) * offsetBytes);
        BitSet nulls = new BitSet(0);
        AtomicReference<Consumer<FieldVector>> fillItems = new AtomicReference<>();
        fetch.whenLoaded(() -> {
            putOffsets(runs, offsets, nulls);
            fillItems.set(items.read(itemsOf(runs), decoding));
        });
        return target -> {
            target.loadFieldBuffers(
                    new ArrowFieldNode(count, 0), List.of(decoding.allBut(nulls, count), offsets.finish()));
            requireNonNull(fillItems.get())
                    .accept(target.getChildrenFromFields().get(0));
        };
    }

    @Override
    public void measure(Ranges rows, Decoding decoding, LongConsumer bytes) {
        bytes.accept(rows.total() * offsetBytes);
        Fetch fetch = new Fetch(decoding.rounds(), cache);
        List<PhysicalColumn.Run<Lists>> runs = locate(rows, fetch);
        locate(column.ahead(rows, fetch), fetch);
        fetch.whenLoaded(() -> items.measure(itemsOf(runs), decoding, bytes));
    }

    private List<PhysicalColumn.Run<Lists>> locate(Ranges rows, Fetch fetch) {
        List<PhysicalColumn.Run<Lists>> runs =
                column.runs(rows, page -> new Lists(new PageArrays(page, fetch).listEnds(), firstItems[page.number]));
        runs.forEach(run -> run.page().ends().want(run.from(), run.to()));
        return runs;
    }

    private static Ranges itemsOf(List<PhysicalColumn.Run<Lists>> runs) {
        Ranges items = new Ranges();
        for (PhysicalColumn.Run<Lists> run : runs) {
            Ends ends = run.page().ends();
            long start = run.page().firstItem() + ends.start(run.from());
            if (items.count() > 0 && start < items.end(items.count() - 1)) {
                throw new MalformedException("the lists of a column overlap");
            }
            items.add(start, start + ends.length(run.from(), run.to()));
        }
        return items;
    }

    private void putOffsets(List<PhysicalColumn.Run<Lists>> runs, BufferSink offsets, BitSet nulls) {
        long offset = 0;
        int slot = 0;
        offsets.putWord(offset, offsetBytes);
        for (PhysicalColumn.Run<Lists> run : runs) {
            Ends ends = run.page().ends();
            long start = ends.start(run.from());
            for (long row = run.from(); row < run.to(); row++, slot++) {
                long stored = ends.stored(row);
                long end = ends.end(stored, start);
                if (ends.isNull(stored)) {
                    nulls.set(slot);
                }
                offset += end - start;
                offsets.putWord(offset, offsetBytes);
                start = end;
            }
        }
    }
}
