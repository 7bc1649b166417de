package dev.sarissa.bench;

import static java.util.Objects.requireNonNull;

import dev.sarissa.IoStats;
import dev.sarissa.Job;
import dev.sarissa.JobTask;
import dev.sarissa.NewFragment;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Host;
import dev.sarissa.bench.harness.Stopwatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One writer's commits of a {@link Workload}, made in stretches that are measured apart. */
final class CommitSeries {
    private final Workload workload;
    private final Session session;
    private final Table table;
    private final int column;
    private final Random random = new Random(1);
    private final long firstVersion;
    private final long firstFragments;
    private final long firstFiles;
    private final long firstSize;
    private final IoStats firstIo;
    private final @Nullable Job job;
    private final Deque<JobTask> planned = new ArrayDeque<>();
    private long commits;

    /** @param cpuSeconds that of the whole process, with its collector and compiler */
    record Stretch(Stopwatch clock, long bytes, long puts, long reads, double cpuSeconds) {
        static Stretch sum(List<Stretch> stretches) {
            return new Stretch(
                    Stopwatch.of(stretches.stream().map(Stretch::clock).toList()),
                    stretches.stream().mapToLong(Stretch::bytes).sum(),
                    stretches.stream().mapToLong(Stretch::puts).sum(),
                    stretches.stream().mapToLong(Stretch::reads).sum(),
                    stretches.stream().mapToDouble(Stretch::cpuSeconds).sum());
        }

        Cost cost() {
            return Cost.mean(clock, bytes);
        }
    }

    /** @param column the column that a backfill writes */
    CommitSeries(Workload workload, Session session, String location, int column) {
        this.workload = workload;
        this.session = session;
        this.column = column;
        table = session.open(location);
        firstVersion = table.latest().version();
        firstFragments = table.latest().fragmentCount();
        firstFiles = Workload.files(table, column);
        firstSize = Disk.size(location);
        firstIo = session.io();
        job = workload == Workload.APPEND ? null : Workload.job(table, column);
    }

    Table table() {
        return table;
    }

    /** Finds the tasks of several stretches at once, since a scattered choice reads the whole table. */
    void plan(int count) {
        if (job != null && planned.size() < count * Workload.BATCH) {
            planned.clear();
            planned.addAll(tasks(job, count * Workload.BATCH));
        }
    }

    /** Checks this series, and goes on with its tasks in another session. */
    CommitSeries moveTo(Session other) {
        check();
        CommitSeries next = new CommitSeries(workload, other, table.location(), column);
        next.planned.addAll(planned);
        return next;
    }

    Stretch run(int count) {
        return run(count, Double.POSITIVE_INFINITY);
    }

    /** Makes so many commits, or fewer if they use up the CPU time. Finding their tasks is not measured. */
    Stretch run(int count, double cpuSecondsMax) {
        plan(count);
        IoStats before = session.io();
        Stopwatch clock = new Stopwatch();
        double cpu = Host.cpuSeconds();
        for (int i = 0; i < count && Host.cpuSeconds() - cpu < cpuSecondsMax; i++, commits++) {
            if (job == null) {
                List<NewFragment> fragment = List.of(Synthetic.next(table, firstFragments + commits));
                clock.time(() -> table.append(fragment));
            } else {
                Workload.backfill(
                        table,
                        job,
                        Stream.generate(planned::remove).limit(Workload.BATCH).toList(),
                        clock);
            }
        }
        IoStats io = session.io().since(before);
        return new Stretch(clock, io.bytesWritten(), io.writes(), io.reads(), Host.cpuSeconds() - cpu);
    }

    private List<JobTask> tasks(Job open, int count) {
        if (workload == Workload.ADJACENT) {
            return open.pending().limit(count).toList();
        }
        List<JobTask> sample = new ArrayList<>();
        long left = firstFragments - firstFiles - commits * Workload.BATCH;
        for (Iterator<JobTask> pending = open.pending().iterator(); sample.size() < count; left--) {
            JobTask task = pending.next();
            if (random.nextLong(left) < count - sample.size()) {
                sample.add(task);
            }
        }
        Collections.shuffle(sample, random);
        return sample;
    }

    /** Checks the table, and the count of bytes against the growth of its directory. */
    void check() {
        Check.equal("New versions", table.latest().version() - firstVersion, commits);
        if (job == null) {
            Check.equal("Rows", table.latest().rowCount(), (firstFragments + commits) * Synthetic.ROWS);
        } else {
            Workload.checkFilled(table, column, firstFiles + commits * Workload.BATCH);
        }
        IoStats io = session.io().since(firstIo);
        long growth = Disk.size(table.location()) - firstSize;
        Check.that(
                io.deletes() == 0 ? io.bytesWritten() == growth : io.bytesWritten() >= growth,
                "%d bytes were counted, but the directory grew by %d".formatted(io.bytesWritten(), growth));
    }

    boolean isJobOpen() {
        return requireNonNull(job).isOpen();
    }
}
