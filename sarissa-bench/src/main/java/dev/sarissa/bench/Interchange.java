package dev.sarissa.bench;

import dev.sarissa.ExportOptions;
import dev.sarissa.ExportReport;
import dev.sarissa.ImportOptions;
import dev.sarissa.Session;
import dev.sarissa.Snapshot;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Measured;
import dev.sarissa.bench.harness.Stopwatch;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import java.util.List;

/** Moving a large table's metadata from a Lance dataset and to one, once, in a JVM that has just started. */
final class Interchange {
    static final Suite SUITE = new Suite(
            "interchange",
            1L << 30,
            List.of(new Suite.Row("import", Interchange::importing), new Suite.Row("export", Interchange::exporting)));

    private static final int HEAP_MIB = 512;

    private Interchange() {}

    private static List<Line> importing(Bench bench) {
        int fragments = Commits.large(bench);
        Measured<Cost> lance = Opening.lanceListing(bench, fragments);
        String dataset = dataset(bench, fragments);
        String location = bench.scratch();
        TableOptions options = bench.tableOptions();
        double seconds = bench.measure(HEAP_MIB, () -> {
            Stopwatch clock = new Stopwatch();
            try (Session session = Session.create()) {
                // The dataset has metadata alone.
                ImportOptions latest =
                        ImportOptions.defaults().withTableOptions(options).withMaxChecksumBytes(0);
                Snapshot first = clock.time(() -> session.importTable(location, dataset, latest))
                        .table()
                        .latest();
                Check.equal("Fragments", first.fragments().count(), (long) fragments);
                Check.equal("Rows", first.rowCount(), (long) fragments * Synthetic.ROWS);
            }
            return clock.total();
        });
        return List.of(Commits.line(fragments, "import, beside Lance's `getFragments()`")
                .lance(lance)
                .sarissa(Text.seconds(seconds))
                .speed("Lance", lance.map(Cost::seconds), seconds, 1)
                .target(HEAP_MIB + " MiB heap", true));
    }

    /** A dataset that Lance has written, or an export if the run has no peers. */
    private static String dataset(Bench bench, int fragments) {
        String dataset = LanceTable.shared(bench, fragments).value();
        if (dataset == null) {
            dataset = bench.scratch();
            export(bench, fragments, dataset);
        }
        return dataset;
    }

    private static List<Line> exporting(Bench bench) {
        int fragments = Commits.large(bench);
        double seconds = export(bench, fragments, bench.scratch());
        return List.of(Commits.line(fragments, "export").sarissa(Text.seconds(seconds)));
    }

    private static double export(Bench bench, int fragments, String dataset) {
        String location = Commits.copy(bench, fragments);
        return bench.measure(HEAP_MIB, () -> {
            Stopwatch clock = new Stopwatch();
            try (Session session = Session.create()) {
                ExportReport report =
                        clock.time(() -> session.open(location).export(dataset, ExportOptions.defaults()));
                Check.equal("Rows", report.rows(), (long) fragments * Synthetic.ROWS);
                Check.equal("Data files written", report.filesWritten(), 0L);
            }
            return clock.total();
        });
    }
}
