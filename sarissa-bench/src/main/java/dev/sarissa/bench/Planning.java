package dev.sarissa.bench;

import dev.sarissa.Compaction;
import dev.sarissa.CompactionOptions;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import java.io.Serializable;
import java.util.List;
import java.util.LongSummaryStatistics;

/** Planning a compaction that merges every four fragments. */
final class Planning {
    private static final long TARGET_ROWS = 4L * Synthetic.ROWS;
    private static final int LANCE_LIMIT_SECONDS = 45;

    private Planning() {}

    private record Plan(double seconds, long bytesRead) implements Serializable {
        @Override
        public String toString() {
            return Text.seconds(seconds) + ", reads " + Text.bytes((double) bytesRead);
        }
    }

    static List<Line> run(Bench bench) {
        int medium = bench.scaled(25_000, 25) * 4;
        int large = medium * 10;
        int limit = bench.scaled(250, 5) * 4;
        String mediumTable = Commits.table(bench, medium);
        String largeTable = Commits.table(bench, large);
        String tiny = Commits.table(bench, 1000);
        int warmUps = bench.scaled(200, 1);
        List<Plan> plans = bench.measure(256, () -> {
            plan(tiny, 1000, warmUps);
            return List.of(
                    plan(mediumTable, medium, 5),
                    plan(largeTable, large, 5),
                    plan(mediumTable, limit, 5),
                    plan(largeTable, limit, 5));
        });
        Measured<Cost> mediumLance = lance(bench, medium, 3);
        Measured<Cost> largeLance = lance(bench, large, 1);
        double growth = plans.get(1).seconds() / plans.get(0).seconds();
        double limitedGrowth = (double) plans.get(3).bytesRead() / plans.get(2).bytesRead();
        return List.of(
                Commits.line(medium, "plan a 4-to-1 compaction")
                        .lance(mediumLance)
                        .sarissa(plans.get(0))
                        .speed(
                                "Lance",
                                mediumLance.map(Cost::seconds),
                                plans.get(0).seconds(),
                                50),
                new Line("the same on %s fragments".formatted(Text.number(large)))
                        .lance(largeLance)
                        .sarissa(plans.get(1))
                        .speed(
                                "Lance",
                                largeLance.map(Cost::seconds),
                                plans.get(1).seconds())
                        .ratio(Text.times(growth) + " the time")
                        .target("≤ 12× the time", growth <= 12),
                new Line("the same with a limit of %s source fragments".formatted(Text.number(limit)))
                        .sarissa(plans.get(3))
                        .ratio("%s the bytes read on the smaller table".formatted(Text.times(limitedGrowth)))
                        .target("cost follows the limit: ≤ 2× the bytes", limitedGrowth <= 2));
    }

    /** Each sample has a new session, so reading the metadata is on the clock. */
    private static Plan plan(String location, int sources, int samples) {
        CompactionOptions options =
                CompactionOptions.defaults().withTargetRows(TARGET_ROWS).withMaxSourceFragments(sources);
        Stopwatch clock = new Stopwatch();
        long bytesRead = 0;
        while (clock.count() < samples) {
            try (Session session = Session.create()) {
                Table table = session.open(location);
                LongSummaryStatistics tasks = clock.time(() -> table.compaction(options)
                        .plan()
                        .mapToLong(Compaction.Task::sourceFragments)
                        .summaryStatistics());
                Check.equal("Tasks", tasks.getCount(), sources / 4);
                Check.equal("Sources", tasks.getSum(), sources);
                bytesRead = session.io().bytesRead();
            }
        }
        return new Plan(clock.median(), bytesRead);
    }

    private static Measured<Cost> lance(Bench bench, int fragments, int samples) {
        return LanceTable.shared(bench, fragments)
                .then(location -> bench.peer(LANCE_LIMIT_SECONDS, () -> {
                    lance(LanceTable.tiny(), 1000, 50);
                    return lance(location, fragments, samples);
                }));
    }

    private static Cost lance(String location, int fragments, int samples) {
        var options = org.lance.compaction.CompactionOptions.builder()
                .withTargetRowsPerFragment(TARGET_ROWS)
                .build();
        Stopwatch clock = new Stopwatch();
        try (LanceTable table = new LanceTable(location)) {
            while (clock.count() < samples) {
                int tasks = clock.time(() -> org.lance.compaction.Compaction.planCompaction(table.dataset(), options)
                        .getCompactionTasks()
                        .size());
                Check.equal("Tasks", tasks, fragments / 4);
            }
        }
        return Cost.median(clock, 0);
    }
}
