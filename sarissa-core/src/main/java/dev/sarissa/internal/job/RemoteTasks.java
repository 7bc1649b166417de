package dev.sarissa.internal.job;

import dev.sarissa.CorruptTableException;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobResult;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.job.FragmentWork.ChosenValues;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.internal.write.CellWriter;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.RemoteJob;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Serves a job's tasks as {@link TaskToken}s. All that a token needs is looked up in the version that it names. */
final class RemoteTasks implements RemoteJob {
    private static final int TASKS_MAX = 1024;

    /** A few bytes of a token can name many rows, and their set takes memory. */
    private static final long TASK_ROWS_MAX = 1L << 32;

    /** To learn whether each worker has a task, that many are planned and held at once. */
    private static final int WORKERS_MAX = 4096;

    private final TableJob handle;
    private final TableContext table;
    private final JobDefinition job;
    private volatile @Nullable Plan lastPlan;

    /** What the tasks of one version share. */
    private record Plan(RootContent content, JobColumns columns, TableSchema outputs) {}

    RemoteTasks(TableJob handle) {
        this.handle = handle;
        table = handle.table();
        job = handle.definition();
    }

    @Override
    public Job job() {
        return handle;
    }

    @Override
    public String id() {
        return job.id() + "-" + job.generation();
    }

    @Override
    public BackfillRun resume(String saved) {
        return BackfillPolicy.resume(handle, saved);
    }

    @Override
    public Stream<Task> pending(int maxRows, int workers) {
        if (maxRows < 1) {
            throw new InvalidInputException("The rows of a task must be above 0, but are %d.".formatted(maxRows));
        }
        Iterator<TaskToken> wholes = handle.pending(Math.min(workers, WORKERS_MAX), TaskPlanner::token)
                .iterator();
        Deque<TaskToken> rest = new ArrayDeque<>(1);
        return Pull.stream(() -> {
            if (rest.isEmpty() && !wholes.hasNext()) {
                return null;
            }
            TaskToken whole = rest.isEmpty() ? wholes.next() : rest.remove();
            RoaringBitmap rows = whole.rows().limit(maxRows);
            whole.rows().andNot(rows);
            if (!whole.rows().isEmpty()) {
                rest.add(whole);
            }
            return new Task(whole.with(rows).text(), whole.fragmentId(), rows.getCardinality());
        });
    }

    private static List<TaskToken> parse(List<String> texts) {
        if (texts.isEmpty() || texts.size() > TASKS_MAX) {
            throw new InvalidInputException(
                    "A call takes 1 to %d tasks, but has %d.".formatted(TASKS_MAX, texts.size()));
        }
        List<TaskToken> tokens = new ArrayList<>(texts.size());
        long rows = 0;
        for (String text : texts) {
            TaskToken token = TaskToken.parse(text);
            rows += token.rows().getLongCardinality();
            if (rows > TASK_ROWS_MAX) {
                throw new InvalidInputException(
                        "The tasks of a call may have %d rows in all. Give fewer.".formatted(TASK_ROWS_MAX));
            }
            tokens.add(token);
        }
        return tokens;
    }

    @Override
    public ArrowReader read(List<String> texts) {
        List<TaskToken> tokens = parse(texts);
        try {
            Map<Long, JobState> upstreams = job.upstreamInputs().isEmpty()
                    ? Map.of()
                    : handle.load(false).upstreams();
            List<FragmentSlice> slices =
                    tokens.stream().map(token -> slice(token, upstreams)).toList();
            return ValueTask.read(table, job.inputs(), slices, failure -> explain(tokens, failure));
        } catch (CorruptTableException e) {
            throw explain(tokens, e);
        }
    }

    private FragmentSlice slice(TaskToken token, Map<Long, JobState> upstreams) {
        Plan plan = plan(token);
        Fragment fragment = fragment(plan, token);
        List<List<Values>> layers = new ArrayList<>(job.inputCount());
        for (int input = 0; input < job.inputCount(); input++) {
            int fieldId = plan.columns().inputs().get(input);
            JobDefinition.UpstreamInput link = job.upstreamInput(input);
            if (link != null && token.readStamps().upstreamFiles().get(input) != 0) {
                layers.add(List.of(upstreamValues(plan, token, link, upstreams.get(link.jobKey()))));
            } else if (fieldId == JobDefinition.NEW) {
                layers.add(List.of());
            } else {
                layers.add(plan.content().layers(fieldId, token.fragmentId(), fragment));
            }
        }
        return new FragmentSlice(token.fragmentId(), fragment.rows(), RowSet.EMPTY, layers).showing(token.rows());
    }

    private Values upstreamValues(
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

    /** This looks up no input, so values hold even if an upstream job has published theirs since they were read. */
    @Override
    public long stage(List<String> texts, ArrowReader values) {
        return stage(parse(texts), values, false);
    }

    @Override
    public long stageFirstRows(String token, ArrowReader values) {
        return stage(parse(List.of(token)), values, true);
    }

    private long stage(List<TaskToken> tokens, ArrowReader values, boolean mayEndEarly) {
        try {
            List<JobResult> results = write(tokens, values, mayEndEarly);
            handle.stage(results);
            return results.stream().mapToLong(JobResult::rows).sum();
        } catch (CorruptTableException e) {
            throw explain(tokens, e);
        }
    }

    private List<JobResult> write(List<TaskToken> tokens, ArrowReader values, boolean mayEndEarly) {
        List<CellWriter.Run> runs = new ArrayList<>(tokens.size());
        for (TaskToken token : tokens) {
            fragment(plan(token), token);
            runs.add(new CellWriter.Run(token.readStamps().version(), token.fragmentId(), token.rows()));
        }
        Plan newest = plan(Collections.max(
                tokens, Comparator.comparingLong(token -> token.readStamps().version())));
        long notBeforeMillis = job.notBeforeMillis(newest.content().header());
        try (CellWriter cells = ValueTask.writer(table, job.id(), notBeforeMillis, newest.outputs())) {
            if (mayEndEarly) {
                cells.copyFirstRows(runs.get(0), values);
            } else {
                cells.copy(runs, values);
            }
            List<JobResult> results = new ArrayList<>(tokens.size());
            for (WrittenCells written : cells.finish()) {
                results.add(new ValueTask.Result(
                        job.id(), written, tokens.get(results.size()).readStamps()));
            }
            return results;
        }
    }

    /** Accepts any text, and refuses what is no task of the job. */
    TaskToken checked(String text) {
        TaskToken token = parse(List.of(text)).get(0);
        fragment(plan(token), token);
        return token;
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
            Root known = table.log().known();
            Root root = known.version() == version
                    ? known
                    : table.storage().findRoot(version).orElse(null);
            if (root == null
                    || (known.version() != version
                            && Expiry.ofVersion(version).showsIn(table.log().latest())
                            && version < handle.area().pin().read())) {
                throw token.readStamps().expired(token.fragmentId(), null);
            }
            RootContent content = table.content(root);
            JobColumns columns = JobColumns.in(content, job);
            plan = new Plan(content, columns, TaskPlanner.outputs(content, job, columns));
            lastPlan = plan;
        }
        return plan;
    }

    private SarissaException explain(List<TaskToken> tokens, CorruptTableException failure) {
        Root latest = table.log().latest();
        for (TaskToken token : tokens) {
            if (token.readStamps().expiry().showsIn(latest)) {
                return token.readStamps().expired(token.fragmentId(), failure);
            }
        }
        return failure;
    }
}
