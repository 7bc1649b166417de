package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.work.WorkerPool;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A compaction of one version.
 *
 * @param key the caller's key, which makes a single commit of all results
 * @param planner gives the tasks
 */
public record TableCompaction(
        TableContext table,
        RootContent content,
        CompactionOptions options,
        @Nullable ChangeKey key,
        Supplier<Stream<Task>> planner)
        implements Compaction {
    private static final int GROUP_TASKS_MAX = 10_000;
    private static final long GROUP_FRAGMENTS_MAX = 200_000;

    /** Other machines get about a minute of work at once: this much for each task that they can run side by side. */
    private static final long GROUP_BYTES_PER_WORKER = 4L << 30;

    /** Fewer tasks than this for each would leave many of them idle while the last ones run. */
    private static final int GROUP_TASKS_PER_WORKER = 4;

    private static final long COMMIT_EVERY_MILLIS = 60_000;

    /** One that plans what is worth doing. */
    public TableCompaction(
            TableContext table, RootContent content, CompactionOptions options, @Nullable ChangeKey key) {
        this(table, content, options, key, () -> Pull.stream(new CompactionPlanner(table, content, options)::next));
    }

    /**
     * One that is told what to do, and commits as it goes.
     *
     * @param rewritten the fragments to rewrite, each by itself
     * @param folded by field id, the fragments in which to fold a column
     */
    public static TableCompaction of(
            TableContext table, RootContent content, RoaringBitmap rewritten, Map<Integer, RoaringBitmap> folded) {
        CompactionOptions options = CompactionOptions.defaults().withTasksPerCommit(GROUP_TASKS_MAX / 10);
        return new TableCompaction(
                table,
                content,
                options,
                null,
                () -> new CompactionPlanner(table, content, options).given(rewritten, folded));
    }

    @Override
    public Stream<Task> plan() {
        return planner.get();
    }

    @Override
    public CompactionReport commit(Collection<Result> handles) {
        return commit(handles, nextKey());
    }

    private ChangeKey nextKey() {
        return key == null ? ChangeKey.random(table.environment()) : key;
    }

    private CompactionReport commit(Collection<Result> handles, ChangeKey changeKey) {
        List<CompactionResult> results = handles.stream()
                .map(handle -> Handles.unwrap(handle, CompactionResult.class))
                .toList();
        results.forEach(result -> table.checkOwns(result.table(), "compaction result"));
        Change change = Change.of(Operation.COMPACT, "", draft -> {
            SortedMap<Integer, Long> columnVersions = draft.columnVersions();
            Effect effect = Effect.NONE;
            for (CompactionResult result : results) {
                result.readVersions().check(draft.header(), Operation.COMPACT, result.startMillis());
                effect = effect.plus(result.applyTo(draft, columnVersions));
            }
            return effect;
        });
        return summary(table.committer().commit(change, changeKey));
    }

    private static CompactionReport summary(Outcome outcome) {
        Effect effect = outcome.effect();
        return new CompactionReport(outcome.version(), effect.count(), effect.fragmentsRemoved(), effect.fragments());
    }

    @Override
    public CompactionReport dryRun() {
        try (Stream<Task> tasks = plan()) {
            long version = content.root().version();
            return tasks.map(task -> new CompactionReport(
                            version, 1, task.movesRows() ? task.sourceFragments() : 0, task.newFragments()))
                    .reduce(new CompactionReport(version, 0, 0, 0), CompactionReport::plus);
        }
    }

    @Override
    public CompactionReport run() {
        return run((tasks, run) -> Workers.run(options.threads(), tasks, task -> {
            run.add(task.key(), ((CompactionTask) task.value()).execute(table));
            run.commitIfDue();
        }));
    }

    @Override
    public CompactionReport run(WorkerPool workers) {
        return run((tasks, run) -> {
            while (tasks.hasNext()) {
                List<Entry<Task>> group = nextGroup(tasks, workers.parallelism());
                List<WorkerPool.Result> results = workers.execute(
                        group.stream().<WorkerPool.Task>map(Entry::value).toList());
                if (results.size() != group.size()) {
                    throw new InvalidInputException(
                            "The workers must return one result for each task of the compaction.");
                }
                for (int i = 0; i < group.size(); i++) {
                    run.add(group.get(i).key(), Handles.unwrap(results.get(i), Result.class));
                }
                run.commitIfDue();
            }
        });
    }

    /** The driver holds a group's tasks and results in memory, and a failure of the workers loses all of them. */
    private List<Entry<Task>> nextGroup(Iterator<Entry<Task>> tasks, long workers) {
        int tasksMax = Math.min(GROUP_TASKS_MAX, options.tasksPerCommit());
        List<Entry<Task>> group = new ArrayList<>();
        long fragments = 0;
        long bytes = 0;
        while (group.size() < tasksMax
                && fragments < GROUP_FRAGMENTS_MAX
                && (group.size() < GROUP_TASKS_PER_WORKER * Math.max(1, workers)
                        || bytes < GROUP_BYTES_PER_WORKER * workers)
                && tasks.hasNext()) {
            Entry<Task> task = tasks.next();
            group.add(task);
            fragments += task.value().sourceFragments();
            bytes += task.value().sourceBytes();
        }
        return group;
    }

    /** {@code execute} gets the tasks by their place in the plan. */
    private CompactionReport run(BiConsumer<Iterator<Entry<Task>>, CommitBatches> execute) {
        Optional<Outcome> earlier =
                key == null ? Optional.empty() : key.outcomeIn(content.root().state(), Operation.COMPACT);
        if (earlier.isPresent()) {
            return summary(earlier.get());
        }
        CommitBatches run = new CommitBatches();
        AtomicLong order = new AtomicLong();
        try {
            execute.accept(
                    plan().map(task -> new Entry<>(order.getAndIncrement(), task))
                            .iterator(),
                    run);
        } catch (RuntimeException failure) {
            run.salvage(failure);
            throw failure;
        }
        return run.finish();
    }

    /**
     * Gathers results, and commits them in plan order, so that rows keep their order however the threads ran. Under a caller's key
     * it commits only at the end.
     */
    private final class CommitBatches {
        private final SortedMap<Long, Result> uncommitted = new TreeMap<>();

        /** The results that have come before one that is earlier in the plan. */
        private final Set<Long> early = new HashSet<>();

        private long firstRunning;
        private long lastMillis = table.environment().nowMillis();
        private @Nullable CompactionReport total;

        synchronized void add(long order, Result result) {
            uncommitted.put(order, result);
            early.add(order);
            while (early.remove(firstRunning)) {
                firstRunning++;
            }
            if (key == null && uncommitted.size() >= options.tasksPerCommit()) {
                commitSome(uncommitted);
            }
        }

        synchronized void commitIfDue() {
            SortedMap<Long, Result> due = uncommitted.headMap(firstRunning);
            if (key == null && !due.isEmpty() && table.environment().nowMillis() - lastMillis >= COMMIT_EVERY_MILLIS) {
                commitSome(due);
            }
        }

        /** Keeps the finished work of a run that has failed. If the cause is a damaged source, no run would ever commit it. */
        synchronized void salvage(RuntimeException failure) {
            try {
                if (key == null && !uncommitted.isEmpty()) {
                    commitSome(uncommitted);
                }
            } catch (SarissaException again) {
                failure.addSuppressed(again);
            }
        }

        synchronized CompactionReport finish() {
            return total == null || !uncommitted.isEmpty() ? commitSome(uncommitted) : total;
        }

        /** It tries twice, since a passing failure of the store would cost all their work. */
        private CompactionReport commitSome(SortedMap<Long, Result> some) {
            List<Result> results = List.copyOf(some.values());
            some.clear();
            ChangeKey changeKey = nextKey();
            CompactionReport last;
            try {
                last = commit(results, changeKey);
            } catch (StorageException | CommitUnknownException passing) {
                last = repeat(results, changeKey);
            }
            lastMillis = table.environment().nowMillis();
            total = total == null ? last : total.plus(last);
            return total;
        }

        /** The first try may have landed, and a restore have undone it. The caller then needs no advice on a key that it never gave. */
        private CompactionReport repeat(List<Result> results, ChangeKey changeKey) {
            try {
                return commit(results, changeKey);
            } catch (InvalidInputException refused) {
                if (key == null) {
                    ReadVersions.checkFiles(
                            table.latest().header(),
                            Operation.COMPACT,
                            content.header().epoch(),
                            Long.MAX_VALUE);
                }
                throw refused;
            }
        }
    }
}
