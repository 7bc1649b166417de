package dev.sarissa.bench;

import dev.sarissa.Commit;
import dev.sarissa.IoStats;
import dev.sarissa.Job;
import dev.sarissa.JobResult;
import dev.sarissa.JobTask;
import dev.sarissa.NewFragment;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Stopwatch;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/** A run of small commits to a {@link Synthetic} table. */
enum Workload {
    /** Fills a column ten fragments at a time, in order. */
    ADJACENT,
    /** Fills a column ten fragments at a time, chosen at random. */
    SCATTERED,
    /** Appends a fragment at a time. */
    APPEND;

    static final int BATCH = 10;

    /** Makes the commits and checks them. The bytes are checked too, against the growth of the table's directory. */
    Cost run(Session session, String location, int commits) {
        Table table = session.open(location);
        long version = table.latest().version();
        long size = Disk.size(location);
        IoStats before = session.io();
        Stopwatch clock = new Stopwatch();
        if (this == APPEND) {
            append(table, commits, clock);
        } else {
            Job job = job(table, 1);
            backfill(table, job, tasks(table, job, commits), clock);
            checkFilled(table, 1, (long) commits * BATCH);
        }
        Check.equal("New versions", table.latest().version() - version, commits);
        IoStats io = session.io().since(before);
        long growth = Disk.size(location) - size;
        Check.that(
                io.deletes() == 0 ? io.bytesWritten() == growth : io.bytesWritten() >= growth,
                "%d bytes were counted, but the directory grew by %d".formatted(io.bytesWritten(), growth));
        return Cost.mean(clock, io.bytesWritten());
    }

    private static void append(Table table, int commits, Stopwatch clock) {
        long fragments = table.latest().fragmentCount();
        for (int i = 0; i < commits; i++) {
            List<NewFragment> fragment = List.of(Synthetic.next(table, fragments + i));
            clock.time(() -> table.append(fragment));
        }
        Check.equal("Rows", table.latest().rowCount(), (fragments + commits) * Synthetic.ROWS);
    }

    private List<JobTask> tasks(Table table, Job job, int commits) {
        if (this == ADJACENT) {
            return job.pending().limit((long) commits * BATCH).toList();
        }
        Random random = new Random(1);
        RoaringBitmap chosen =
                RoaringBitmap.bitmapOf(random.ints(0, (int) table.latest().fragmentCount())
                        .distinct()
                        .limit((long) commits * BATCH)
                        .toArray());
        List<JobTask> tasks = job.pending()
                .filter(task -> chosen.contains((int) task.fragmentId()))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(tasks, random);
        return tasks;
    }

    static Job job(Table table, int column) {
        String name = Synthetic.column(column);
        return table.job(name).reads("id").writes(name).begin();
    }

    /** Stages and publishes the tasks ten at a time, with each pair of calls as one step. */
    static void backfill(Table table, Job job, List<JobTask> tasks, Stopwatch clock) {
        for (int first = 0; first + BATCH <= tasks.size(); first += BATCH) {
            List<JobResult> results = tasks.subList(first, first + BATCH).stream()
                    .map(task -> Synthetic.result(table, task))
                    .toList();
            Commit commit = clock.time(() -> {
                job.stage(results);
                return table.publish(job);
            });
            Check.equal("Published rows", commit.rows(), (long) BATCH * Synthetic.ROWS);
        }
    }

    static void checkFilled(Table table, int column, long fragments) {
        Check.equal("Files in the column", table.latest().columns().get(column).patches(), fragments);
    }
}
