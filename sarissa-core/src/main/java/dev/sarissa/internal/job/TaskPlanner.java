package dev.sarissa.internal.job;

import dev.sarissa.JobTask;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.job.FragmentWork.ChosenValues;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.storage.runtime.Pull;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Turns a job's pending rows into tasks. */
final class TaskPlanner {
    private final TableAddress table;
    private final RootContent content;
    private final Resolver resolver;
    private final JobDefinition job;
    private final TableSchema outputs;

    /** Rows whose borrowed inputs each come from a single staged file, by input. */
    private record Share(RoaringBitmap rows, Map<Integer, UpstreamValues> upstreamValues) {}

    private record UpstreamValues(ChosenValues choice, int output) {}

    TaskPlanner(TableAddress table, RootContent content, JobState state) {
        this.table = table;
        this.content = content;
        resolver = new Resolver(content, state);
        job = state.job();
        outputs = outputs(content, job, resolver.columns());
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

    /** Streams the tasks. A fragment has one, unless its inputs are borrowed from several files. */
    Stream<JobTask> tasks() {
        Iterator<Entry<Fragment>> fragments = content.fragmentsFrom(0).iterator();
        Deque<JobTask> ready = new ArrayDeque<>();
        return Pull.stream(() -> {
            while (ready.isEmpty() && fragments.hasNext()) {
                Entry<Fragment> next = fragments.next();
                ready.addAll(tasks(next.key(), next.value()));
            }
            return ready.poll();
        });
    }

    List<ValueTask> tasks(long fragmentId, Fragment fragment) {
        RoaringBitmap pending = resolver.resolve(fragmentId, fragment).pending();
        if (pending.isEmpty()) {
            return List.of();
        }
        List<Share> shares = List.of(new Share(pending, Map.of()));
        for (JobDefinition.UpstreamInput link : job.upstreamInputs()) {
            Optional<FragmentWork> upstream = resolver.upstreamWork(link, fragmentId, fragment);
            if (upstream.isPresent()) {
                shares = shares.stream()
                        .flatMap(share -> divide(share, link, upstream.get()))
                        .toList();
            }
        }
        return shares.stream().map(share -> task(fragmentId, fragment, share)).toList();
    }

    /** Rows that the lender has done are read from the table. Those that it has yet to stage or to cover must wait. */
    private static Stream<Share> divide(Share share, JobDefinition.UpstreamInput link, FragmentWork upstream) {
        List<Share> parts = new ArrayList<>();
        RoaringBitmap fromTable = RoaringBitmap.and(share.rows(), upstream.scope());
        fromTable.andNot(upstream.pending());
        for (ChosenValues choice : upstream.choices().get(link.output())) {
            Map<Integer, UpstreamValues> upstreamValues = new HashMap<>(share.upstreamValues());
            upstreamValues.put(link.input(), new UpstreamValues(choice, link.output()));
            parts.add(
                    new Share(RoaringBitmap.and(share.rows(), choice.placement().rows()), upstreamValues));
            fromTable.andNot(choice.placement().rows());
        }
        parts.add(new Share(fromTable, share.upstreamValues()));
        return parts.stream().filter(part -> !part.rows().isEmpty());
    }

    private ValueTask task(long fragmentId, Fragment fragment, Share share) {
        List<List<Values>> layers = new ArrayList<>(job.inputCount());
        List<Long> upstreamFiles = new ArrayList<>(job.inputCount());
        for (int input = 0; input < job.inputCount(); input++) {
            UpstreamValues upstreamValues = share.upstreamValues().get(input);
            layers.add(
                    upstreamValues == null
                            ? resolver.layers(resolver.columns().inputs().get(input), fragmentId, fragment)
                            : List.of(upstreamValues.choice().toValues(upstreamValues.output())));
            upstreamFiles.add(
                    upstreamValues == null ? 0 : upstreamValues.choice().file().source());
        }

        return new ValueTask(
                table,
                job.id(),
                job.notBeforeMillis(content.header()),
                job.inputs(),
                outputs,
                new FragmentSlice(fragmentId, fragment.rows(), RowSet.EMPTY, layers).showing(share.rows()),
                readStamps(fragmentId, upstreamFiles));
    }

    TableSchema outputs() {
        return outputs;
    }

    ReadStamps readStamps(long fragmentId, List<Long> upstreamFiles) {
        return new ReadStamps(
                content.root().version(), content.header().epoch(), resolver.stamps(fragmentId), upstreamFiles);
    }
}
