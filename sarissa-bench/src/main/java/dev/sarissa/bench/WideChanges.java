package dev.sarissa.bench;

import dev.sarissa.BatchFunction;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.Rows;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.metadata.model.Fragment;
import java.io.Serializable;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** One delete or update that touches a row of every fragment. */
final class WideChanges {
    private static final int SAMPLES = 3;

    private WideChanges() {}

    /** Changes the rows of a scan, and returns how many the table then shows as changed. */
    private interface RowChanger extends Serializable {
        long apply(Session session, Table table, Stopwatch clock);
    }

    static Scan oneRowOfEach(Table table, int offset) {
        Snapshot latest = table.latest();
        return latest.scan()
                .select(List.of())
                .atAddresses(LongStream.range(0, latest.fragmentCount())
                        .map(id -> Fragment.address(id, offset))
                        .toArray());
    }

    static List<Line> delete(Bench bench) {
        return growth(bench, "delete", (session, table, clock) -> {
            long rows = table.latest().rowCount();
            clock.time(() -> table.delete(oneRowOfEach(table, 7)));
            return rows - table.latest().rowCount();
        });
    }

    static List<Line> update(Bench bench) {
        return growth(bench, "update", (session, table, clock) -> {
            String column = Synthetic.column(1);
            Schema output = new Schema(List.of(Synthetic.intField(column)));
            BatchFunction constant = input ->
                    Rows.fill(VectorSchemaRoot.create(output, session.allocator()), input.getRowCount(), row -> 42);
            clock.time(() -> table.update(oneRowOfEach(table, 7), List.of(column), constant));
            long last = Fragment.address(table.latest().fragmentCount() - 1, 7);
            Check.equal(
                    "Rows with the value",
                    table.latest()
                            .scan()
                            .atAddresses(last)
                            .where(column + " = 42")
                            .count(),
                    1);
            return table.latest().columns().get(1).patches();
        });
    }

    private static List<Line> growth(Bench bench, String verb, RowChanger edit) {
        int small = bench.scaled(80_000, 50);
        List<String> smallTables = Commits.copies(bench, small, SAMPLES + 1);
        List<String> largeTables = Commits.copies(bench, small * 10, SAMPLES);
        List<Cost> costs = bench.measure(2048, () -> {
            median(smallTables.subList(SAMPLES, SAMPLES + 1), edit);
            return List.of(median(smallTables.subList(0, SAMPLES), edit), median(largeTables, edit));
        });
        double growth = costs.get(1).seconds() / costs.get(0).seconds();
        return List.of(Commits.line(small * 10, verb + " a row in each, in one commit")
                .sarissa(costs.get(1))
                .ratio("%s the %s of %s fragments"
                        .formatted(Text.times(growth), Text.seconds(costs.get(0).seconds()), Text.number(small)))
                .target("≤ 12× the time", growth <= 12));
    }

    private static Cost median(List<String> tables, RowChanger edit) {
        Stopwatch clock = new Stopwatch();
        long bytes = 0;
        for (String location : tables) {
            long size = Disk.size(location);
            try (Session session = Session.create()) {
                Table table = session.open(location);
                Check.equal(
                        "Changed rows",
                        edit.apply(session, table, clock),
                        table.latest().fragmentCount());
            }
            bytes += Disk.size(location) - size;
        }
        return Cost.median(clock, bytes);
    }
}
