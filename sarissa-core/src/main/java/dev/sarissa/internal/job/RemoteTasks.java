package dev.sarissa.internal.job;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ExpiredTaskException;
import dev.sarissa.Job;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.job.FragmentWork.ChosenValues;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.storage.runtime.Pull;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A job's tasks as {@link TaskToken}s, for workers that reach the table through a service. Any process can serve a
 * token, since all that it needs is in the version that the token names. It is thread-safe.
 */
public final class RemoteTasks {
    private final TableJob handle;
    private final TableContext table;
    private final JobDefinition job;
    private volatile @Nullable Plan lastPlan;

    /** A pending task. */
    public record Offer(String token, long fragmentId, long rows) {}

    /** What the tasks of one version share. */
    private record Plan(RootContent content, JobColumns columns, TableSchema outputs) {}

    public RemoteTasks(Job job) {
        handle = Handles.unwrap(job, TableJob.class);
        table = handle.table();
        this.job = handle.definition();
    }

    public Job job() {
        return handle;
    }

    /** Tells the job from every other that has had its name. */
    public String id() {
        return job.id().toString();
    }

    /** Streams the pending tasks, cut to at most {@code maxRows} rows each. */
    public Stream<Offer> pending(int maxRows) {
        Iterator<ValueTask> tasks = handle.pending().map(ValueTask.class::cast).iterator();
        return Pull.stream(new Cutter(tasks, maxRows)::next);
    }

    private final class Cutter {
        private final Iterator<ValueTask> tasks;
        private final int maxRows;
        private @Nullable ValueTask task;
        private RoaringBitmap left = new RoaringBitmap();

        Cutter(Iterator<ValueTask> tasks, int maxRows) {
            this.tasks = tasks;
            this.maxRows = maxRows;
        }

        @Nullable
        Offer next() {
            if (left.isEmpty()) {
                if (!tasks.hasNext()) {
                    return null;
                }
                task = tasks.next();
                left = RoaringBitmap.flip(
                        table.storage().load(task.slice().hidden()),
                        0L,
                        task.slice().rows());
            }
            ValueTask whole = requireNonNull(task);
            RoaringBitmap rows = left.limit(maxRows);
            left.andNot(rows);
            TaskToken token = new TaskToken(job.key(), whole.fragmentId(), whole.readStamps(), rows);
            return new Offer(token.text(), whole.fragmentId(), rows.getCardinality());
        }
    }

    /** Streams the inputs of the tasks in turn. A batch may hold rows of several. The caller closes the reader. */
    public ArrowReader read(List<TaskToken> tokens) {
        Map<Long, JobState> upstreams =
                job.upstreamInputs().isEmpty() ? Map.of() : handle.load(false).upstreams();
        List<FragmentSlice> slices = tokens.stream()
                .map(token -> slice(token, inputs(token, upstreams)))
                .toList();
        return ValueTask.read(table, job.inputs(), slices);
    }

    private List<List<Values>> inputs(TaskToken token, Map<Long, JobState> upstreams) {
        Plan plan = plan(token);
        Fragment fragment = fragment(plan, token);
        List<List<Values>> layers = new ArrayList<>(job.inputCount());
        for (int input = 0; input < job.inputCount(); input++) {
            int fieldId = plan.columns().inputs().get(input);
            JobDefinition.UpstreamInput link = job.upstreamInput(input);
            if (link != null && token.readStamps().upstreamFiles().get(input) != 0) {
                layers.add(List.of(upstreamFiles(plan, token, link, upstreams.get(link.jobKey()))));
            } else if (fieldId == JobDefinition.NEW) {
                layers.add(List.of());
            } else {
                layers.add(plan.content().layers(fieldId, token.fragmentId(), fragment));
            }
        }
        return layers;
    }

    private Values upstreamFiles(
            Plan plan, TaskToken token, JobDefinition.UpstreamInput link, @Nullable JobState upstream) {
        List<ChosenValues> choices = upstream == null
                ? List.of()
                : new Resolver(plan.content(), upstream)
                        .resolve(token.fragmentId(), fragment(plan, token))
                        .choices()
                        .get(link.output());
        return choices.stream()
                .filter(choice -> choice.file().source()
                                == token.readStamps().upstreamFiles().get(link.input())
                        && choice.placement().rows().contains(token.rows()))
                .findFirst()
                .orElseThrow(() -> new ExpiredTaskException(
                        token.fragmentId(), "job '%s' no longer has its inputs staged".formatted(link.jobName()), null))
                .toValues(link.output());
    }

    /**
     * Writes the values of the tasks, and stages them in one receipt.
     *
     * @param values is asked for each task's rows in turn, by their number
     */
    public void stage(List<TaskToken> tokens, IntFunction<ArrowReader> values) {
        List<ValueTask> tasks = tokens.stream().map(this::writable).toList();
        try (ResultWriter files = new ResultWriter(table)) {
            tasks.forEach(task -> files.write(task, values.apply((int) task.rows())));
            handle.stage(files.finish());
        }
    }

    /** A task that can be written but not read. Its values hold even if what it borrowed has been published since. */
    private ValueTask writable(TaskToken token) {
        Plan plan = plan(token);
        return new ValueTask(
                table.address(),
                job.id(),
                job.notBeforeMillis(plan.content().header()),
                job.inputs(),
                plan.outputs(),
                slice(token, List.of()),
                token.readStamps());
    }

    private FragmentSlice slice(TaskToken token, List<List<Values>> layers) {
        return new FragmentSlice(
                        token.fragmentId(), fragment(plan(token), token).rows(), RowSet.EMPTY, layers)
                .showing(token.rows());
    }

    /** Refuses a token that would record something that no task could have. */
    private Fragment fragment(Plan plan, TaskToken token) {
        Fragment fragment = plan.content().fragment(token.fragmentId());
        ReadStamps readStamps = token.readStamps();
        if (fragment == null
                || token.rows().last() >= fragment.rows()
                || RoaringBitmap.intersects(token.rows(), table.storage().load(fragment.deleted()))
                || readStamps.epoch() != plan.content().header().epoch()
                || !readStamps.fits(job.inputCount(), job.outputCount())
                || IntStream.range(0, job.inputCount())
                        .anyMatch(input -> job.upstreamInput(input) == null
                                && readStamps.upstreamFiles().get(input) != 0)) {
            throw TaskToken.malformed();
        }
        return fragment;
    }

    private Plan plan(TaskToken token) {
        long version = token.readStamps().version();
        if (token.jobKey() != job.key() || version < job.start().version()) {
            throw TaskToken.malformed();
        }
        Plan plan = lastPlan;
        if (plan == null || plan.content().root().version() != version) {
            RootContent content =
                    table.content(table.storage().findRoot(version).orElseThrow(() -> cleanedUp(token)));
            checkRetained(List.of(token));
            JobColumns columns = JobColumns.in(content, job);
            plan = new Plan(content, columns, TaskPlanner.outputs(content, job, columns));
            lastPlan = plan;
        }
        return plan;
    }

    /** Explains a missing file: throws if cleanup has taken the version that one of the tasks reads. */
    public void checkRetained(List<TaskToken> tokens) {
        long floor = table.log().latest().retention().floor();
        long pinned = handle.area().pin().read();
        for (TaskToken token : tokens) {
            if (token.readStamps().version() < Math.min(floor, pinned)) {
                throw cleanedUp(token);
            }
        }
    }

    private static ExpiredTaskException cleanedUp(TaskToken token) {
        return new ExpiredTaskException(
                token.fragmentId(),
                "the table no longer has its version " + token.readStamps().version(),
                null);
    }
}
