package dev.sarissa.internal.metadata;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The row map of one compaction task: the live rows of its sources, laid end to end, are the rows of its outputs. It is
 * consulted by rank and never expanded.
 */
public final class RewriteMap {
    private final List<Source> sources;
    private final List<Integer> outputRows;
    private final long[] sourceStarts;
    private final long[] outputStarts;

    /** A fragment as the task read it. */
    public record Source(long fragmentId, int rows, RowSet deleted) {}

    /** The k-th of {@code sourceRows} became the k-th of {@code outputRows}, in the output of this index. */
    public record Move(int output, RoaringBitmap sourceRows, RoaringBitmap outputRows) {}

    /** The sources must be in id order. */
    public RewriteMap(List<Source> sources, List<Integer> outputRows) {
        this.sources = sources;
        this.outputRows = outputRows;
        sourceStarts =
                starts(sources, source -> source.rows() - source.deleted().count());
        outputStarts = starts(outputRows, rows -> rows);
        if (sourceStarts[sources.size()] != outputStarts[outputRows.size()]) {
            throw new MalformedException("a row map's sources and outputs differ in size");
        }
    }

    private static <T> long[] starts(List<T> items, ToLongFunction<T> size) {
        long[] starts = new long[items.size() + 1];
        for (int i = 0; i < items.size(); i++) {
            starts[i + 1] = starts[i] + size.applyAsLong(items.get(i));
        }
        return starts;
    }

    static RewriteMap read(Decoder in) {
        List<Source> sources = in.list(() -> new Source(in.delta(), in.count(), FileCodec.readRows(in)));
        long lastId = -1;
        for (Source source : sources) {
            if (source.fragmentId() <= lastId
                    || source.fragmentId() > Fragment.MAX_ID
                    || !FileCodec.isWithin(source.deleted(), source.rows())) {
                throw new MalformedException("a row map has an impossible source");
            }
            lastId = source.fragmentId();
        }
        List<Integer> outputRows = in.list(in::count);
        if (outputRows.contains(0)) {
            throw new MalformedException("a row map has an empty output");
        }
        return new RewriteMap(sources, outputRows);
    }

    Encoder write(Encoder out) {
        out.list(
                sources,
                source -> FileCodec.writeRows(out.delta(source.fragmentId()).number(source.rows()), source.deleted()));
        return out.numbers(outputRows);
    }

    public List<Source> sources() {
        return sources;
    }

    public List<Integer> outputRows() {
        return outputRows;
    }

    /** The sources that may have given rows to an output. */
    public List<Source> sourcesOf(int output) {
        if (output < 0 || output >= outputRows.size()) {
            throw new CorruptTableException("A fragment is said to come from a row map that did not make it.");
        }
        return sources.subList(
                lastAtMost(sourceStarts, outputStarts[output]),
                lastAtMost(sourceStarts, outputStarts[output + 1] - 1) + 1);
    }

    /** The indexes of the outputs that hold a source's rows. */
    public IntStream outputsOf(long fragmentId) {
        int source = indexOf(fragmentId);
        if (sourceStarts[source] == sourceStarts[source + 1]) {
            return IntStream.empty();
        }
        return IntStream.rangeClosed(
                lastAtMost(outputStarts, sourceStarts[source]), lastAtMost(outputStarts, sourceStarts[source + 1] - 1));
    }

    /** Where rows of a source went. Rows that were deleted when it was read went nowhere. */
    public List<Move> forward(long fragmentId, RoaringBitmap rows, RowSets rowSets) {
        int index = indexOf(fragmentId);
        Source source = sources.get(index);
        RoaringBitmap live = RoaringBitmap.flip(rowSets.load(source.deleted()), 0L, source.rows());
        RoaringBitmap ranks = Ranks.rank(live, rows);
        List<Move> moves = new ArrayList<>(1);
        outputsOf(fragmentId).forEach(output -> {
            long shift = sourceStarts[index] - outputStarts[output];
            long end = Math.min(outputRows.get(output) - shift, source.rows());
            RoaringBitmap part = RoaringBitmap.and(ranks, RoaringBitmap.bitmapOfRange(Math.max(0, -shift), end));
            if (!part.isEmpty()) {
                moves.add(new Move(output, Ranks.select(live, part), RoaringBitmap.addOffset(part, shift)));
            }
        });
        return moves;
    }

    /** The rows of one output that these rows of a source became. */
    public RoaringBitmap forward(long fragmentId, RoaringBitmap rows, int output, RowSets rowSets) {
        List<Move> moves = rows.isEmpty() ? List.of() : forward(fragmentId, rows, rowSets);
        return moves.stream()
                .filter(move -> move.output() == output)
                .map(Move::outputRows)
                .findFirst()
                .orElseGet(RoaringBitmap::new);
    }

    private int indexOf(long fragmentId) {
        int index = Collections.binarySearch(
                sources, new Source(fragmentId, 0, RowSet.EMPTY), Comparator.comparingLong(Source::fragmentId));
        if (index < 0) {
            throw new CorruptTableException(
                    "Fragment %d is forwarded to a row map that lacks it.".formatted(fragmentId));
        }
        return index;
    }

    private static int lastAtMost(long[] sorted, long value) {
        int low = 0;
        int high = sorted.length - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (sorted[middle] <= value) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }
}
