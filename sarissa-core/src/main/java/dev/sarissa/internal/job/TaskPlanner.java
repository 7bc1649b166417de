package dev.sarissa.internal.job;

import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.job.FragmentWork.ChosenValues;
import dev.sarissa.internal.lineage.CellHistory;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ReadFields;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.storage.runtime.Pull;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Turns a job's pending rows into tasks. */
final class TaskPlanner {
    /** Each part of a share becomes a file, which every later scan has to open. */
    private static final int PART_ROWS_MIN = 8192;

    private final TableAddress table;
    private final RootContent content;
    private final Resolver resolver;
    private final JobDefinition job;
    private final TableSchema outputs;
    private final List<Integer> fieldIds;

    /**
     * Pending rows of one fragment that can be one task.
     *
     * @param upstreamValues by input, the one staged file that it comes from, unless it comes from the table
     */
    record Share(long fragmentId, Fragment fragment, RoaringBitmap rows, Map<Integer, UpstreamValues> upstreamValues) {
        Share with(RoaringBitmap fewer, Map<Integer, UpstreamValues> values) {
            return new Share(fragmentId, fragment, fewer, values);
        }
    }

    record UpstreamValues(ChosenValues choice, int output) {}

    TaskPlanner(TableAddress table, RootContent content, JobState state) {
        this.table = table;
        this.content = content;
        resolver = new Resolver(content, state);
        job = state.job();
        outputs = outputs(content, job, resolver.columns());
        fieldIds = resolver.columns().all();
    }

    /** The output columns with the indexes that they have now, which need not be those they had when the job began. */
    static TableSchema outputs(RootContent content, JobDefinition job, JobColumns columns) {
        return new TableSchema(IntStream.range(0, job.outputCount())
                .mapToObj(output -> {
                    Column now = content.schema().find(columns.outputs().get(output));
                    return job.outputs()
                            .columns()
                            .get(output)
                            .withIndexes(type -> now != null && now.indexes().contains(type));
                })
                .toList());
    }

    /**
     * A fragment has one share, unless an upstream job has staged its inputs in several files. If that gives fewer shares than
     * workers, the large ones are cut, so that a table of one fragment keeps them all busy too.
     */
    Stream<Share> shares(int workers) {
        Iterator<Entry<Fragment>> fragments = resolver.withWork(0).fragments().iterator();
        Deque<Share> ready = new ArrayDeque<>();
        IntConsumer fill = count -> {
            while (ready.size() < count && fragments.hasNext()) {
                Entry<Fragment> next = fragments.next();
                ready.addAll(shares(next.key(), next.value()));
            }
        };
        if (workers > 1) {
            fill.accept(workers);
            if (ready.size() < workers) {
                long rows = ready.stream()
                        .mapToLong(share -> share.rows().getLongCardinality())
                        .sum();
                return ready.stream().flatMap(share -> cut(share, (double) rows / workers));
            }
        }
        return Pull.stream(() -> {
            fill.accept(1);
            return ready.poll();
        });
    }

    private static Stream<Share> cut(Share share, double partRows) {
        long rows = share.rows().getLongCardinality();
        long parts = Math.max(1, Math.min(Math.round(rows / partRows), rows / PART_ROWS_MIN));
        return LongStream.range(0, parts)
                .mapToObj(part -> RoaringBitmap.bitmapOfRange(rows * part / parts, rows * (part + 1) / parts))
                .map(positions -> share.with(Ranks.select(share.rows(), positions), share.upstreamValues()));
    }

    private List<Share> shares(long fragmentId, Fragment fragment) {
        RoaringBitmap pending = resolver.resolve(fragmentId, fragment).toCompute();
        if (pending.isEmpty()) {
            return List.of();
        }
        List<Share> shares = List.of(new Share(fragmentId, fragment, pending, Map.of()));
        for (Map.Entry<Integer, Resolver.Upstream> upstream :
                resolver.upstreamWork(fragmentId, fragment).entrySet()) {
            shares = shares.stream()
                    .flatMap(share -> divide(share, upstream.getKey(), upstream.getValue()))
                    .toList();
        }
        return shares;
    }

    /** Rows that the upstream job has done are read from the table. Those that it has yet to stage or to cover must wait. */
    private static Stream<Share> divide(Share share, int input, Resolver.Upstream upstream) {
        List<Share> parts = new ArrayList<>();
        RoaringBitmap fromTable =
                RoaringBitmap.and(share.rows(), upstream.work().scope());
        fromTable.andNot(upstream.work().toCompute());
        for (ChosenValues choice : upstream.choices()) {
            Map<Integer, UpstreamValues> upstreamValues = new HashMap<>(share.upstreamValues());
            upstreamValues.put(input, new UpstreamValues(choice, upstream.output()));
            parts.add(share.with(
                    RoaringBitmap.and(share.rows(), choice.placement().rows()), upstreamValues));
            fromTable.andNot(choice.placement().rows());
        }
        parts.add(share.with(fromTable, share.upstreamValues()));
        return parts.stream().filter(part -> !part.rows().isEmpty());
    }

    /** The share with the files of its inputs, for a worker that reads the store. */
    ValueTask task(Share share) {
        List<List<Values>> layers = new ArrayList<>(job.inputCount());
        for (int input = 0; input < job.inputCount(); input++) {
            UpstreamValues upstream = share.upstreamValues().get(input);
            layers.add(
                    upstream == null
                            ? resolver.layers(
                                    resolver.columns().inputs().get(input), share.fragmentId(), share.fragment())
                            : List.of(upstream.choice().toValues(upstream.output())));
        }
        return new ValueTask(
                table,
                job.id(),
                job.notBeforeMillis(content.header()),
                job.inputs(),
                outputs,
                new FragmentSlice(share.fragmentId(), share.fragment().rows(), RowSet.EMPTY, layers)
                        .showing(share.rows()),
                readStamps(share.fragmentId(), share.upstreamValues()));
    }

    /** The share with no file, for a worker that reads through a service. */
    TaskToken token(Share share) {
        return new TaskToken(
                job.key(), share.fragmentId(), readStamps(share.fragmentId(), share.upstreamValues()), share.rows());
    }

    TableSchema outputs() {
        return outputs;
    }

    ReadStamps readStamps(long fragmentId, Map<Integer, UpstreamValues> upstreamValues) {
        List<Long> upstreamFiles = IntStream.range(0, job.inputCount())
                .mapToObj(upstreamValues::get)
                .map(upstream ->
                        upstream == null ? 0L : upstream.choice().file().source())
                .toList();
        List<Long> stamps = new ArrayList<>();
        ReadFields.Builder fields = ReadFields.newBuilder();
        for (int fieldId : fieldIds) {
            int column = stamps.size();
            if (fieldId == JobDefinition.NEW && !upstreamValues.containsKey(column)) {
                fields.addAbsent(column).setNextFieldId(content.header().nextFieldId());
            }
            stamps.add(new CellHistory(content, fieldId, fragmentId).newestStamp());
        }
        return new ReadStamps(
                content.root().version(), content.header().epoch(), stamps, upstreamFiles, fields.build());
    }
}
