package dev.sarissa.internal.file.lance.array;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.file.lance.decode.ColumnDecoder;
import dev.sarissa.internal.file.lance.decode.Decoding;
import dev.sarissa.internal.file.lance.decode.ValueShape;
import dev.sarissa.internal.file.lance.decode.ValueSink;
import dev.sarissa.internal.file.lance.decode.Words;
import dev.sarissa.internal.file.lance.range.Ranges;
import dev.sarissa.internal.storage.object.ObjectCache;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.arrow.vector.FieldVector;

/** A leaf, read in a round for the indexes that are not cached, if it has any, and one for the values. */
record LeafPart(PhysicalColumn column, ValueShape shape, Function<PageArrays, EncodedArray> open, ObjectCache cache)
        implements ColumnDecoder {
    /** The size of compressed values is an estimate, and growing a buffer copies it. */
    private static final double SLACK = 1.1;

    @Override
    public Consumer<FieldVector> read(Ranges rows, Decoding decoding) {
        decoding.budget().foresee(fixedBytes(rows));
        int count = Words.size(rows.total());
        Fetch fetch = new Fetch(decoding.rounds(), cache);
        List<PhysicalColumn.Run<EncodedArray>> runs = locate(rows, fetch);
        AtomicReference<Output> result = new AtomicReference<>();
        fetch.whenLoaded(() -> {
            double varying = varyingBytes(runs);
            decoding.budget().foresee((long) varying);
            runs.forEach(run -> run.page().want(run.from(), run.to()));
            Output out = new Output(new ValueSink(shape, count, (long) (varying * SLACK), decoding), new BitSet(0));
            result.set(out);
            fetch.thenDecode(
                    decoding.scratch(), () -> runs.forEach(run -> run.page().put(run.from(), run.to(), out)));
        });
        return target -> {
            Output out = requireNonNull(result.get());
            out.values().loadInto(target, count, decoding.allBut(out.nulls(), count));
        };
    }

    @Override
    public void measure(Ranges rows, Decoding decoding, LongConsumer bytes) {
        bytes.accept(fixedBytes(rows));
        if (shape.varies()) {
            Fetch fetch = new Fetch(decoding.rounds(), cache);
            List<PhysicalColumn.Run<EncodedArray>> runs = locate(rows, fetch);
            locate(column.ahead(rows, fetch), fetch);
            fetch.whenLoaded(() -> bytes.accept((long) varyingBytes(runs)));
        }
    }

    private List<PhysicalColumn.Run<EncodedArray>> locate(Ranges rows, Fetch fetch) {
        List<PhysicalColumn.Run<EncodedArray>> runs =
                column.runs(rows, page -> open.apply(new PageArrays(page, fetch)));
        runs.forEach(run -> run.page().locate(run.from(), run.to()));
        return runs;
    }

    /** Even a leaf of the type null takes a bit for each row while it is read. */
    private long fixedBytes(Ranges rows) {
        return Math.max(rows.total() / Byte.SIZE, Math.multiplyExact(rows.total(), shape.fixedBytes()));
    }

    private static double varyingBytes(List<PhysicalColumn.Run<EncodedArray>> runs) {
        double bytes = 0;
        for (PhysicalColumn.Run<EncodedArray> run : runs) {
            bytes += run.page().varyingBytes(run.from(), run.to());
        }
        return bytes;
    }
}
