package dev.sarissa.bench;

import dev.sarissa.Job;
import dev.sarissa.JobTask;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.storage.runtime.Workers;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Ten writers that fill a column each. */
final class ParallelColumns {
    private static final int WRITERS = 10;
    private static final int LANCE_SECONDS = 15;

    private ParallelColumns() {}

    private record Rate(double perSecond, double worstSeconds, long failures) implements Serializable {
        static Rate of(Stopwatch commits, long startNanos, long failures) {
            return new Rate(commits.count() / Stopwatch.secondsSince(startNanos), commits.max(), failures);
        }

        @Override
        public String toString() {
            return "%s commits/s, worst wait %s, %d failures"
                    .formatted(Text.number(perSecond), Text.seconds(worstSeconds), failures);
        }
    }

    static List<Line> contend(Bench bench) {
        int fragments = Commits.small(bench);
        Rate shared = sarissa(bench, 1, fragments);
        Rate apart = sarissa(bench, WRITERS, fragments / 5);
        Measured<Rate> lance = LanceTable.shared(bench, fragments).then(made -> {
            String location = Disk.link(made, bench.scratch());
            return bench.peer(120, () -> {
                lance(LanceTable.tiny(), 2);
                return lance(location, fragments / Workload.BATCH);
            });
        });
        Measured<Double> lanceSeconds = lance.map(rate -> 1 / rate.perSecond());
        return List.of(
                Commits.line(fragments, "10 threads, a column each, publishing 10 fragments at a time")
                        .lance(lance)
                        .sarissa(shared)
                        .speed("Lance", lanceSeconds, 1 / shared.perSecond(), 30)
                        .target("no failure", shared.failures() == 0)
                        .target("worst wait < 1 s", shared.worstSeconds() < 1),
                new Line("the same with a session for each thread, as separate processes have")
                        .sarissa(apart)
                        .speed("Lance", lanceSeconds, 1 / apart.perSecond(), 40));
    }

    private static Rate sarissa(Bench bench, int sessions, int fragmentsEach) {
        String warmUp = Commits.copy(bench, Commits.small(bench));
        String location = Commits.copy(bench, Commits.small(bench));
        return bench.measure(1024, () -> {
            sarissa(warmUp, sessions, Math.max(Workload.BATCH, fragmentsEach / 10));
            return sarissa(location, sessions, fragmentsEach);
        });
    }

    /** A commit that fails ends the row, so one that is reported had no failure. */
    private static Rate sarissa(String location, int sessionCount, int fragmentsEach) {
        List<Session> sessions =
                Stream.generate(Session::create).limit(sessionCount).toList();
        try {
            Stopwatch clock = new Stopwatch();
            List<Runnable> writers = new ArrayList<>();
            for (int column = 1; column <= WRITERS; column++) {
                Table table = sessions.get(column % sessionCount).open(location);
                Job job = Workload.job(table, column);
                List<JobTask> tasks = job.pending().limit(fragmentsEach).toList();
                writers.add(() -> Workload.backfill(table, job, tasks, clock));
            }
            long start = System.nanoTime();
            Workers.run(WRITERS, writers.iterator(), Runnable::run);
            Rate rate = Rate.of(clock, start, 0);
            for (int column = 1; column <= WRITERS; column++) {
                Workload.checkFilled(
                        sessions.get(0).open(location), column, fragmentsEach - fragmentsEach % Workload.BATCH);
            }
            return rate;
        } finally {
            sessions.forEach(Session::close);
        }
    }

    /** Each writer starts commits for a fixed time, and tries one again from the latest version until it lands. */
    private static Rate lance(String location, int commitsMax) {
        Stopwatch clock = new Stopwatch();
        AtomicLong failures = new AtomicLong();
        long start = System.nanoTime();
        Workers.run(WRITERS, IntStream.rangeClosed(1, WRITERS).iterator(), column -> {
            try (LanceTable table = new LanceTable(location)) {
                for (long i = 0; i < commitsMax && Stopwatch.secondsSince(start) < LANCE_SECONDS; i++) {
                    long first = i * Workload.BATCH;
                    clock.run(() -> {
                        while (!table.tryCommit(
                                LanceTable.backfill(column, LongStream.range(first, first + Workload.BATCH)))) {
                            failures.incrementAndGet();
                        }
                    });
                }
            }
        });
        Rate rate = Rate.of(clock, start, failures.get());
        try (LanceTable table = new LanceTable(location)) {
            long added = table.dataset().getFragments().stream()
                    .mapToLong(fragment -> fragment.metadata().getFiles().size() - 1L)
                    .sum();
            Check.equal("Files", added, (long) clock.count() * Workload.BATCH);
        }
        return rate;
    }

    private record Together(long versions, double seconds) implements Serializable {}

    static List<Line> publishTogether(Bench bench) {
        int fragments = Commits.small(bench);
        String location = Commits.copy(bench, fragments);
        Together together = bench.measure(1024, () -> {
            try (Session session = Session.create()) {
                Table table = session.open(location);
                long version = table.latest().version();
                Job[] jobs = IntStream.rangeClosed(1, WRITERS)
                        .mapToObj(column -> Workload.job(table, column))
                        .toArray(Job[]::new);
                for (Job job : jobs) {
                    job.stage(job.pending()
                            .map(task -> Synthetic.result(table, task))
                            .toList());
                }
                Stopwatch clock = new Stopwatch();
                clock.time(() -> table.publish(jobs));
                IntStream.rangeClosed(1, WRITERS).forEach(column -> Workload.checkFilled(table, column, fragments));
                return new Together(table.latest().version() - version, clock.total());
            }
        });
        return List.of(Commits.line(fragments, "ten jobs stage a whole column each, and one call publishes them")
                .sarissa("%s, new versions: %d".formatted(Text.seconds(together.seconds()), together.versions()))
                .target("exactly one new version", together.versions() == 1));
    }
}
