package dev.sarissa;

import dev.sarissa.work.WorkerPool;
import java.util.Collection;
import java.util.stream.Stream;

/**
 * Merges small fragments of like size, frees the space of deleted rows and dropped columns, and folds patches. It is safe beside
 * every other operation: deletes, updates and staged work follow their rows to the new fragments.
 */
public interface Compaction {
    /** Streams the tasks. Planning reserves and changes nothing. */
    Stream<Task> plan();

    /** Commits results in one version. A result whose fragments another compaction has rewritten is dropped. */
    CompactionReport commit(Collection<Result> results);

    /** The totals of the plan, at the version that it reads. */
    CompactionReport dryRun();

    /** Plans and executes on a thread pool. It commits the finished tasks once a minute, at the end, and before it reports a failure. */
    CompactionReport run();

    /** The same on other machines, which get about a minute of work at once, and at most 10,000 tasks or 200,000 source fragments. */
    CompactionReport run(WorkerPool workers);

    /** Fragments to rewrite together. A task carries all that a worker needs, so it reads no manifest. */
    interface Task extends WorkerPool.Task {
        /** The number of fragments that it reads. */
        int sourceFragments();

        /** Their rows, deleted ones included. */
        long sourceRows();

        /** The size of their files. */
        long sourceBytes();

        /** The number of fragments that replace the sources; 0 also for a task that only folds patches. */
        int newFragments();

        /** Whether the task replaces its sources, rather than folding patches in place. */
        boolean movesRows();

        /** Writes the new files. The table does not change until the result is committed. */
        @Override
        Result execute(Session session);
    }

    /** What a task wrote. Its row map travels by reference. */
    interface Result extends WorkerPool.Result {}
}
