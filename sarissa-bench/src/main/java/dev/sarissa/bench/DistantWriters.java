package dev.sarissa.bench;

import static java.util.Objects.requireNonNull;

import dev.sarissa.Job;
import dev.sarissa.JobResult;
import dev.sarissa.JobTask;
import dev.sarissa.OnConflict;
import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.LatencyStore;
import dev.sarissa.bench.fixture.Server;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.WrappedStores;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.BenchProbe;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.storage.MemoryStore;
import dev.sarissa.internal.storage.runtime.Workers;
import dev.sarissa.spi.ObjectStore;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Many writers on a store whose every request is delayed by 100 ms. Data files are entries in the metadata alone. */
final class DistantWriters {
    static final Suite SUITE = new Suite(
            "stores",
            1L << 30,
            List.of(
                    new Suite.Row("threads", DistantWriters::threads),
                    new Suite.Row("staging", DistantWriters::staging),
                    new Suite.Row("publishers", DistantWriters::publishers),
                    new Suite.Row("appenders", DistantWriters::independentAppenders),
                    new Suite.Row("postgres", DistantWriters::postgres),
                    new Suite.Row("depth", DistantWriters::depth),
                    new Suite.Row("s3", LoopbackS3::run)));

    private static final String SIMULATED = "100 ms a request (simulated): ";
    private static final Duration LATENCY = Duration.ofMillis(100);
    private static final String LOCATION = "memory://table";
    private static final int HEAP_MIB = 1024;
    private static final int PROCESSES = 4;

    private DistantWriters() {}

    private static Session session(UnaryOperator<ObjectStore> stores) {
        return WrappedStores.session(SessionOptions.defaults(), stores);
    }

    private static Session session(String coordinator, UnaryOperator<ObjectStore> stores) {
        SessionOptions options = SessionOptions.defaults()
                .withProperty("coordinator", coordinator)
                .withProperty("postgres.user", Server.USER)
                .withProperty("postgres.password", Server.SECRET);
        return WrappedStores.session(options, stores);
    }

    private static Session distant(ObjectStore store) {
        return session(any -> new LatencyStore(store, LATENCY));
    }

    /** What some writers did: all their steps, and the sum of their rates once they were warm. */
    private record Tally(long steps, double rate, double worstSeconds) implements Serializable {
        @Override
        public String toString() {
            return "%s changes/s, worst wait %s, no failure".formatted(Text.number(rate), Text.seconds(worstSeconds));
        }

        Tally plus(Tally other) {
            return new Tally(steps + other.steps, rate + other.rate, Math.max(worstSeconds, other.worstSeconds));
        }
    }

    /** Repeats each writer's step on a thread of its own, and counts those that end within a span of the clock. */
    private static Tally repeat(List<Runnable> writers, long fromMillis, long toMillis) {
        Queue<Tally> tallies = new ConcurrentLinkedQueue<>();
        Workers.run(writers.size(), writers.iterator(), step -> {
            long steps = 0;
            long counted = 0;
            Stopwatch waits = new Stopwatch();
            for (long now = 0; now < toMillis; steps++) {
                waits.run(step);
                now = System.currentTimeMillis();
                counted += now >= fromMillis && now < toMillis ? 1 : 0;
            }
            tallies.add(new Tally(steps, counted * 1000.0 / (toMillis - fromMillis), waits.max()));
        });
        return tallies.stream().reduce(Tally::plus).orElseThrow();
    }

    private static Tally repeatAfterWarmUp(List<Runnable> writers, int millis) {
        long from = System.currentTimeMillis() + millis / 3;
        return repeat(writers, from, from + millis);
    }

    private static List<Runnable> appenders(Table table, int threads) {
        AtomicLong index = new AtomicLong();
        return Collections.nCopies(
                threads, () -> table.append(List.of(Synthetic.next(table, index.getAndIncrement()))));
    }

    private static List<Line> threads(Bench bench) {
        int millis = bench.scaled(9000, 3000);
        Tally tally = bench.measure(HEAP_MIB, () -> {
            try (Session session = distant(new MemoryStore(LOCATION))) {
                Table table = session.createTable(LOCATION, Synthetic.schema(1));
                Tally done = repeatAfterWarmUp(appenders(table, 200), millis);
                Check.equal("Fragments", table.latest().fragmentCount(), done.steps());
                return done;
            }
        });
        return List.of(new Line(SIMULATED + "200 threads in one process, appending")
                .sarissa(Text.number(tally.rate()) + " changes/s, no failure")
                .target("≥ 500 changes/s", tally.rate() >= 500));
    }

    private static List<Line> staging(Bench bench) {
        int millis = bench.scaled(4500, 1500);
        List<Double> rates = bench.measure(
                HEAP_MIB,
                () -> Stream.of(1, 10, 100)
                        .map(writers -> jobWriters(writers, millis, false).rate())
                        .toList());
        return List.of(new Line(SIMULATED + "staging by 1, 10 and 100 independent writers of one job")
                .sarissa(rates.stream().map(Text::number).collect(Collectors.joining(", ")) + " results/s")
                .ratio(Text.times(rates.get(2) / rates.get(0)) + " the rate of one")
                .target("≥ 80× the rate of one", rates.get(2) >= 80 * rates.get(0)));
    }

    private static List<Line> publishers(Bench bench) {
        int millis = bench.scaled(24_000, 15_000);
        Tally tally = bench.measure(HEAP_MIB, () -> jobWriters(10, millis, true));
        return List.of(new Line(SIMULATED + "ten independent writers, a column each, publishing")
                .sarissa(tally)
                .target("≥ 6 changes/s", tally.rate() >= 6)
                .target("worst wait ≤ 5 s", tally.worstSeconds() <= 5));
    }

    private static List<Line> independentAppenders(Bench bench) {
        int millis = bench.scaled(18_000, 9000);
        int writers = bench.scaled(100, 10);
        Tally tally = bench.measure(HEAP_MIB, () -> {
            MemoryStore store = new MemoryStore(LOCATION);
            List<Session> sessions =
                    Stream.generate(() -> distant(store)).limit(writers).toList();
            try (Session near = session(any -> store)) {
                Table table = near.createTable(LOCATION, Synthetic.schema(1));
                Queue<Runnable> steps = new ConcurrentLinkedQueue<>();
                Workers.run(writers, sessions.iterator(), own -> steps.addAll(appenders(own.open(LOCATION), 1)));
                Tally done = repeatAfterWarmUp(List.copyOf(steps), millis);
                Check.equal("Fragments", table.latest().fragmentCount(), done.steps());
                return done;
            } finally {
                sessions.forEach(Session::close);
            }
        });
        return List.of(new Line(SIMULATED + writers + " independent writers, appending")
                .sarissa(tally)
                .target("≥ 40 changes/s", tally.rate() >= 40));
    }

    /** Each writer has a session of its own. They stage results of one job, or each publishes those of its own. */
    private static Tally jobWriters(int writers, int millis, boolean publish) {
        MemoryStore store = new MemoryStore(LOCATION);
        int each = 2 * millis / (int) LATENCY.toMillis() + 10;
        List<Session> sessions =
                Stream.generate(() -> distant(store)).limit(writers).toList();
        try (Session near = session(any -> store)) {
            Table table = Synthetic.create(near, LOCATION, TableOptions.defaults(), writers * each, 10);
            List<String> names = IntStream.range(0, writers)
                    .mapToObj(writer -> Synthetic.column(publish ? writer + 1 : 1))
                    .toList();
            Map<String, List<JobTask>> tasks = names.stream()
                    .distinct()
                    .collect(Collectors.toMap(
                            name -> name,
                            name -> table.job(name)
                                    .writes(name)
                                    .begin()
                                    .pending()
                                    .toList()));
            Queue<Runnable> steps = new ConcurrentLinkedQueue<>();
            Workers.run(writers, IntStream.range(0, writers).iterator(), writer -> {
                Iterator<JobResult> results =
                        requireNonNull(tasks.get(names.get(writer)))
                                .subList(writer * each, (writer + 1) * each)
                                .stream()
                                .map(task -> Synthetic.result(table, task))
                                .toList()
                                .iterator();
                Table own = sessions.get(writer).open(LOCATION);
                Job job = own.openJob(names.get(writer));
                steps.add(() -> {
                    job.stage(results.next());
                    if (publish) {
                        own.publish(List.of(job), OnConflict.FAIL);
                    }
                });
            });
            Tally tally = repeatAfterWarmUp(List.copyOf(steps), millis);
            long rows = table.jobs().stream()
                    .map(Job::progress)
                    .mapToLong(progress -> publish ? progress.doneRows() : progress.stagedRows())
                    .sum();
            Check.equal("Rows", rows, tally.steps() * Synthetic.ROWS);
            return tally;
        } finally {
            sessions.forEach(Session::close);
        }
    }

    private static String url(Server postgres) {
        return "postgresql://127.0.0.1:" + postgres.port() + "/postgres";
    }

    private static List<Line> postgres(Bench bench) {
        String location = bench.scratch();
        int millis = bench.scaled(10_000, 5000);
        try (Server server = new Server("postgres");
                Session session = session(url(server), UnaryOperator.identity())) {
            String url = url(server);
            Table table = session.createTable(
                    location, Synthetic.schema(1), TableOptions.defaults().withCoordinator(url));
            long from = System.currentTimeMillis() + 2L * millis;
            BenchProbe<Tally> process = () -> {
                try (Session own = session(url, store -> new LatencyStore(store, LATENCY))) {
                    return repeat(appenders(own.open(location), 16), from, from + millis);
                }
            };
            Tally tally = Stream.generate(() -> bench.start(HEAP_MIB / 2, process)).limit(PROCESSES).toList().stream()
                    .map(child -> child.outcome().require())
                    .reduce(Tally::plus)
                    .orElseThrow();
            Check.equal("Fragments", table.latest().fragmentCount(), tally.steps());
            return List.of(new Line(SIMULATED + "PostgreSQL, 4 processes of 16 threads, appending")
                    .sarissa(Text.number(tally.rate()) + " changes/s, no failure")
                    .target("≥ 300 changes/s", tally.rate() >= 300));
        }
    }

    /** A call's time, in whole delays, is the number of requests that it waited for. */
    private static List<Line> depth(Bench bench) {
        int calls = bench.scaled(40, 20);
        List<Long> depths = bench.measure(HEAP_MIB, () -> {
            MemoryStore store = new MemoryStore(LOCATION);
            try (Session session = distant(store);
                    Session cold = distant(store)) {
                Table table = Synthetic.create(session, LOCATION, TableOptions.defaults(), 100, 1);
                Job job = table.job("c1").writes("c1").begin();
                List<JobResult> results =
                        job.pending().map(task -> Synthetic.result(table, task)).toList();
                int last = results.size() - 1;
                Stopwatch publishes = new Stopwatch();
                Stopwatch finish = new Stopwatch();
                publish(table, job, results.subList(calls / 4, last), new Stopwatch());
                results.subList(0, calls / 4).forEach(result -> publish(table, job, List.of(result), publishes));
                publish(table, job, List.of(results.get(last)), finish);
                Check.equal("Open jobs", table.jobs().size(), 0);
                Runnable append = appenders(table, 1).get(0);
                append.run();
                Stopwatch appends = new Stopwatch();
                IntStream.range(0, calls).forEach(call -> appends.run(append));
                Stopwatch open = new Stopwatch();
                open.run(() -> cold.open(LOCATION).latest().rowCount());
                return Stream.of(appends, publishes, finish, open)
                        .map(clock -> (long) (clock.max() * 1000 / LATENCY.toMillis()))
                        .toList();
            }
        });
        return List.of(
                requests("an append, at worst", depths.get(0)).target("≤ 2", depths.get(0) <= 2),
                requests("a publish, at worst", depths.get(1)).target("≤ 5", depths.get(1) <= 5),
                requests("the publish that finishes a job", depths.get(2)).target("≤ 5", depths.get(2) <= 5),
                requests("open and count in a new session", depths.get(3)));
    }

    private static void publish(Table table, Job job, List<JobResult> results, Stopwatch clock) {
        job.stage(results);
        clock.run(() -> table.publish(List.of(job), OnConflict.FAIL));
    }

    private static Line requests(String work, long count) {
        return new Line(SIMULATED + "requests one after another: " + work).sarissa(Long.toString(count));
    }
}
