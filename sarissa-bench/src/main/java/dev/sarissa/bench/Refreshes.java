package dev.sarissa.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sarissa.BatchFunction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.CompactionReport;
import dev.sarissa.JobBuilder;
import dev.sarissa.RunOptions;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.WriteOptions;
import dev.sarissa.bench.fixture.LanceDb;
import dev.sarissa.bench.fixture.Rows;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.types.Batches;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Computing columns of real rows, and keeping them current. */
final class Refreshes {
    static final Suite SUITE = new Suite(
            "computed",
            2L << 30,
            List.of(
                    new Suite.Row("chain", Refreshes::chain),
                    new Suite.Row("find-work", FindingWork::run),
                    new Suite.Row("many-computed", FindingWork::append),
                    new Suite.Row("first-backfill", Refreshes::first),
                    new Suite.Row("bad-rows", Refreshes::badRows)));

    private static final List<String> CHAIN = List.of("x", "a", "b", "c");

    private Refreshes() {}

    private record Refresh(List<Long> computed, double seconds) implements Serializable {
        @Override
        public String toString() {
            return "%s rows in %s"
                    .formatted(
                            computed.stream()
                                    .map(rows -> Text.number((double) rows))
                                    .collect(Collectors.joining(", ")),
                            Text.seconds(seconds));
        }
    }

    private static Field field(String name) {
        return Field.nullable(name, new ArrowType.Int(64, true));
    }

    private static Table create(Session session, String location, int rows) throws IOException {
        try (Rows values = new Rows(session.allocator(), new Schema(List.of(field("id"), field("x"))), 0, rows)) {
            return session.createTable(location, values, TableOptions.defaults(), WriteOptions.defaults());
        }
    }

    private static BatchFunction plusOne(Session session, String output) {
        return input -> Rows.fill(
                VectorSchemaRoot.create(new Schema(List.of(field(output))), session.allocator()),
                input.getRowCount(),
                row -> Rows.value(input, 0, row) + 1);
    }

    private static BackfillReport backfill(JobBuilder job, BatchFunction function) {
        return job.begin()
                .backfill(BackfillOptions.defaults().withRecordedErrors(true))
                .compute(function, RunOptions.defaults());
    }

    static List<Line> chain(Bench bench) {
        int rows = bench.scaled(10_000_000, 1000);
        int changed = bench.scaled(1000, 10);
        int step = rows / changed;
        String location = bench.scratch();
        Refresh sarissa = bench.measure(1024, () -> refresh(location, rows, step));
        Line line = new Line(
                        "%s scattered inputs of %s rows change, then a compaction and a cleanup: refresh a chain of three columns"
                                .formatted(Text.number(changed), Text.number(rows)))
                .sarissa(sarissa)
                .target(
                        "≤ %s rows a column".formatted(Text.number(changed)),
                        sarissa.computed().stream().allMatch(count -> count <= changed));
        if (bench.hasPeers()) {
            Refresh peer = refreshInLanceDb(bench.scratch(), rows, step);
            line.figure("LanceDB", peer).ratio(Text.times(peer.seconds() / sarissa.seconds()) + " LanceDB's speed");
        }
        return List.of(line);
    }

    private static Refresh refresh(String location, int rows, int step) throws IOException {
        try (Session session = Session.create()) {
            Table table = create(session, location, rows);
            List<String> computed = CHAIN.subList(1, CHAIN.size());
            computed.forEach(name -> backfill(
                    table.job(name).reads(CHAIN.get(CHAIN.indexOf(name) - 1)).writes(field(name)),
                    plusOne(session, name)));
            String ids = LongStream.range(0, rows / step)
                    .mapToObj(i -> Long.toString(i * step))
                    .collect(Collectors.joining(", ", "id IN (", ")"));
            table.update(table.latest().scan().where(ids).select("x"), List.of("x"), plusOne(session, "x"));
            CompactionReport compacted = table.compaction(CompactionOptions.defaults()
                            .withTargetRows(2L * WriteOptions.defaults().rowsPerFragment()))
                    .run();
            Check.that(table.latest().fragmentCount() == 1 || compacted.fragmentsRemoved() > 0, "No row was moved");
            table.cleanup(Duration.ZERO);

            Stopwatch clock = new Stopwatch();
            List<Long> counts = clock.time(() -> computed.stream()
                    .map(name -> backfill(table.refreshing(name), plusOne(session, name))
                            .computedRows())
                    .toList());
            Batches.drain(
                    table.latest().scan().select("x", "c").read(),
                    batch -> IntStream.range(0, batch.getRowCount())
                            .forEach(row ->
                                    Check.equal("A value", Rows.value(batch, 1, row), Rows.value(batch, 0, row) + 3)));
            return new Refresh(counts, clock.total());
        }
    }

    private static Refresh refreshInLanceDb(String location, int rows, int step) {
        try {
            JsonNode result = new ObjectMapper().readTree(LanceDb.run("refresh.cjs", location, rows, step));
            Check.equal("LanceDB's right values", result.path("right").asLong(), rows);
            return new Refresh(
                    result.path("computed").valueStream().map(JsonNode::asLong).toList(),
                    result.path("seconds").asDouble());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A one-off job does all that a backfill does but keep a definition and states. */
    static List<Line> first(Bench bench) {
        int rows = bench.scaled(20_000_000, 1000);
        int fragments = bench.scaled(100_000, 20);
        String real = bench.scratch();
        String synthetic = bench.scratch();
        List<Cost> computing = bench.measure(1024, () -> {
            try (Session session = Session.create()) {
                Table table = create(session, real, rows);
                return inTurn(
                        session,
                        table,
                        9,
                        (job, name) -> backfillPlainly(job.reads("x").writes(field(name)), plusOne(session, name)));
            }
        });
        List<Cost> publishing = bench.measure(1024, () -> {
            try (Session session = Session.create()) {
                Table table = Synthetic.create(session, synthetic, TableOptions.defaults(), fragments, 0);
                return inTurn(
                        session,
                        table,
                        7,
                        (job, name) -> FindingWork.fill(
                                table,
                                job.reads("id").writes(Synthetic.intField(name)).begin()));
            }
        });
        return List.of(
                compare("a first backfill of %s real rows".formatted(Text.number(rows)), computing, false),
                compare("the same of %s fragments, metadata only".formatted(Text.number(fragments)), publishing, true));
    }

    private static void backfillPlainly(JobBuilder job, BatchFunction function) {
        job.begin().backfill(BackfillOptions.defaults()).compute(function, RunOptions.defaults());
    }

    /** The median costs of one-off jobs and of others, which take turns after a round of warming up. */
    private static List<Cost> inTurn(
            Session session, Table table, int rounds, BiConsumer<JobBuilder, String> backfill) {
        List<Stopwatch> clocks = List.of(new Stopwatch(), new Stopwatch());
        long[] bytes = new long[2];
        for (int turn = -2; turn < 2 * rounds; turn++) {
            int kind = Math.floorMod(turn, 2);
            String name = "n" + (turn + 2);
            long before = session.io().bytesWritten();
            (turn < 0 ? new Stopwatch() : clocks.get(kind))
                    .run(() -> backfill.accept(kind == 0 ? table.job(name).oneOff() : table.job(name), name));
            bytes[kind] = session.io().bytesWritten() - before;
            table.dropColumn(name);
        }
        return List.of(
                new Cost(clocks.get(0).median(), bytes[0]),
                new Cost(clocks.get(1).median(), bytes[1]));
    }

    private static Line compare(String work, List<Cost> costs, boolean isMetadata) {
        double time = costs.get(1).seconds() / costs.get(0).seconds();
        double bytes = (double) costs.get(1).bytes() / costs.get(0).bytes();
        Line line = new Line(work)
                .sarissa("%s; as a one-off job, %s".formatted(costs.get(1), costs.get(0)))
                .ratio(Text.times(time) + " the time")
                .target("≤ 1.1× the time", time <= 1.1);
        return isMetadata
                ? line.ratio(Text.times(bytes) + " the bytes").target("≤ 1.1× the bytes", bytes <= 1.1)
                : line;
    }

    static List<Line> badRows(Bench bench) {
        int rows = 1_000_000;
        String location = bench.scratch();
        long passed = bench.measure(1024, () -> {
            try (Session session = Session.create()) {
                Set<Long> bad = new SplittableRandom(1)
                        .longs(0, rows)
                        .distinct()
                        .limit(10)
                        .boxed()
                        .collect(Collectors.toSet());
                AtomicLong seen = new AtomicLong();
                BackfillReport report = backfill(
                        create(session, location, rows).job("a").reads("x").writes(field("a")), input -> {
                            seen.addAndGet(input.getRowCount());
                            Check.that(
                                    IntStream.range(0, input.getRowCount())
                                            .noneMatch(row -> bad.contains(Rows.value(input, 0, row))),
                                    "A bad row");
                            return plusOne(session, "a").apply(input);
                        });
                Check.equal("Published rows", report.publishedRows(), rows - bad.size());
                return seen.get();
            }
        });
        double more = 100.0 * (passed - rows) / rows;
        return List.of(
                new Line("10 bad rows in 1,000,000: the rows that the function gets, while all others are published")
                        .sarissa(Text.number((double) passed))
                        .ratio(String.format(Locale.ROOT, "%.1f%% more", more))
                        .target("< 5% more", more < 5));
    }
}
