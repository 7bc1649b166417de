package dev.sarissa.bench;

import dev.sarissa.Job;
import dev.sarissa.JobBuilder;
import dev.sarissa.JobResult;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** What computed columns cost when little is to be done. The tables are metadata only. */
final class FindingWork {
    private static final List<String> STEPS = List.of(
            "bring a column up to date after one append",
            "`status` of two columns, after that append",
            "`job list` of a job on that column, and of one on a new column",
            "both, once the job on the new column has published ten fragments");

    private FindingWork() {}

    /** Stages every pending task of a job, a thousand at a time, and publishes them. */
    static void fill(Table table, Job job) {
        List<JobResult> results = new ArrayList<>();
        job.pending().forEach(task -> {
            results.add(Synthetic.result(table, task));
            if (results.size() == 1000) {
                job.stage(results);
                results.clear();
            }
        });
        job.stage(results);
        table.publish(job);
        Check.that(!job.isOpen(), "The job is still open");
    }

    private static JobBuilder job(Table table, int column) {
        String name = Synthetic.column(column);
        return table.job(name).reads(column == 2 ? Synthetic.column(1) : "id").writes(Synthetic.intField(name));
    }

    static List<Line> run(Bench bench) {
        int large = bench.scaled(1_000_000, 2000);
        int small = large / 100;
        List<Long> onSmall = bytesRead(bench, small);
        List<Long> onLarge = bytesRead(bench, large);
        return IntStream.range(0, STEPS.size())
                .mapToObj(step -> {
                    double ratio = (double) onLarge.get(step) / onSmall.get(step);
                    return new Line("%s fragments, metadata only: %s".formatted(Text.number(large), STEPS.get(step)))
                            .sarissa("reads " + Text.bytes((double) onLarge.get(step)))
                            .ratio("%s the bytes at %s fragments".formatted(Text.times(ratio), Text.number(small)))
                            .target("≤ 3× the bytes read; 256 MiB heap", ratio <= 3);
                })
                .toList();
    }

    private static List<Long> bytesRead(Bench bench, int fragments) {
        String location = bench.scratch();
        TableOptions options = bench.tableOptions();
        bench.prepare(2048, () -> {
            try (Session session = UnsyncedStore.session()) {
                Table table = Synthetic.create(session, location, options, fragments, 0);
                fill(table, job(table, 1).begin());
                fill(table, job(table, 2).begin());
                return table.append(List.of(Synthetic.next(table, fragments)));
            }
        });
        return bench.measure(256, () -> {
            long status = bytesRead(
                    location,
                    table -> Check.equal(
                            "Waiting cells", table.latest().status().get(1).waiting(), Synthetic.ROWS));
            long refresh = bytesRead(location, table -> {
                Check.that(job(table, 1).upToDate().isEmpty(), "The append went unseen");
                fill(table, job(table, 1).begin());
            });
            bytesRead(
                    location,
                    table -> List.of(2, 3).forEach(column -> job(table, column).begin()));
            long list = bytesRead(
                    location,
                    table -> Check.equal(
                            "Pending rows",
                            table.jobs().stream()
                                    .mapToLong(job -> job.progress().pendingRows())
                                    .sum(),
                            (fragments + 2L) * Synthetic.ROWS));
            bytesRead(location, table -> {
                Job begun = job(table, 3).begin();
                Workload.backfill(
                        table, begun, begun.pending().limit(Workload.BATCH).toList(), new Stopwatch());
            });
            long both = bytesRead(
                    location,
                    table -> Check.equal(
                            "Missing cells",
                            table.latest().status().get(2).missing(),
                            table.openJob(Synthetic.column(3)).progress().pendingRows()));
            return List.of(refresh, status, list, both);
        });
    }

    private static long bytesRead(String location, Consumer<Table> work) {
        try (Session session = Session.create()) {
            work.accept(session.open(location));
            return session.io().bytesRead();
        }
    }

    static List<Line> append(Bench bench) {
        int columns = bench.scaled(300, 30);
        String plain = bench.scratch();
        String computed = bench.scratch();
        List<Long> bytes = bench.measure(
                512, () -> List.of(appendedBytes(plain, columns, false), appendedBytes(computed, columns, true)));
        double ratio = (double) bytes.get(1) / bytes.get(0);
        return List.of(new Line(
                        "append a fragment to a table with %d computed columns, metadata only".formatted(columns))
                .sarissa("%s; with as many plain columns, %s"
                        .formatted(Text.bytes((double) bytes.get(1)), Text.bytes((double) bytes.get(0))))
                .ratio(Text.times(ratio) + " the bytes")
                .target("≤ 1.5× the bytes", ratio <= 1.5));
    }

    /** The mean of a hundred appends. */
    private static long appendedBytes(String location, int columns, boolean computed) {
        try (Session session = UnsyncedStore.session()) {
            Table table = Synthetic.create(session, location, TableOptions.defaults(), 100, columns);
            for (int column = 1; computed && column <= columns; column++) {
                fill(table, job(table, column).begin());
            }
            long before = session.io().bytesWritten();
            LongStream.range(100, 200).forEach(index -> table.append(List.of(Synthetic.next(table, index))));
            return (session.io().bytesWritten() - before) / 100;
        }
    }
}
