package dev.sarissa.internal.metadata;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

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

    /**
     * Live rows of one source that lie side by side in one output.
     *
     * @param skipped how many live rows of the source come before them
     * @param output the output's index
     * @param firstRow where they start in the output
     */
    public record Stretch(Source source, int skipped, int count, int output, int firstRow) {}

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

    /** Where an output's rows came from, in order. */
    public List<Stretch> stretchesInto(int output) {
        if (output < 0 || output >= outputRows.size()) {
            throw new CorruptTableException("A fragment is said to come from a row map that did not make it.");
        }
        return overlapping(sourceStarts, outputStarts[output], outputStarts[output + 1])
                .mapToObj(source -> stretch(source, output))
                .toList();
    }

    /** Where a source's live rows went, in order. */
    public List<Stretch> stretchesFrom(long fragmentId) {
        int source = indexOf(fragmentId);
        return overlapping(outputStarts, sourceStarts[source], sourceStarts[source + 1])
                .mapToObj(output -> stretch(source, output))
                .toList();
    }

    private Stretch stretch(int source, int output) {
        long start = Math.max(sourceStarts[source], outputStarts[output]);
        long end = Math.min(sourceStarts[source + 1], outputStarts[output + 1]);
        int skipped = (int) (start - sourceStarts[source]);
        int firstRow = (int) (start - outputStarts[output]);
        return new Stretch(sources.get(source), skipped, (int) (end - start), output, firstRow);
    }

    /** The indexes of the fragments that have any of the rows from {@code start} to before {@code end}. */
    private static IntStream overlapping(long[] starts, long start, long end) {
        // An empty fragment starts where the next one does, and a search may find either.
        int first = Arrays.binarySearch(starts, start);
        int after = Arrays.binarySearch(starts, end);
        return IntStream.range(first >= 0 ? first : -first - 2, after >= 0 ? after : -after - 1)
                .filter(index -> Math.max(start, starts[index]) < Math.min(end, starts[index + 1]));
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
}
