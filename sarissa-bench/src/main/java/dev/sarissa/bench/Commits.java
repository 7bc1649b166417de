package dev.sarissa.bench;

import dev.sarissa.IndexType;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import java.util.List;
import java.util.stream.Stream;

/** What metadata costs on a table of a million fragments. */
final class Commits {
    static final Suite SUITE = new Suite(
            "commits",
            6L << 30,
            List.of(
                    new Suite.Row("adjacent", SmallCommits::adjacent),
                    new Suite.Row("scattered", SmallCommits::scattered),
                    new Suite.Row("append", SmallCommits::append),
                    Growth.ROW,
                    new Suite.Row("add-column", SmallCommits::addColumn),
                    new Suite.Row("open", Opening::open),
                    new Suite.Row("list", Opening::list),
                    new Suite.Row("metadata-size", MetadataSize::run),
                    new Suite.Row("ten-writers", ParallelColumns::contend),
                    new Suite.Row("ten-jobs", ParallelColumns::publishTogether)));

    private Commits() {}

    static int large(Bench bench) {
        return bench.scaled(1_000_000, 1000);
    }

    static int small(Bench bench) {
        return bench.scaled(10_000, 100);
    }

    /** Names work on a synthetic table. */
    static Line line(int fragments, String work) {
        return new Line(Text.number(fragments) + " fragments, metadata only: " + work);
    }

    /** The location of the run's synthetic table of this size, which has ten empty columns. Change only a copy. */
    static String table(Bench bench, int fragments) {
        TableOptions options = bench.tableOptions();
        return bench.shared(
                "sarissa " + fragments,
                location -> bench.prepare(1024, () -> {
                    try (Session session = UnsyncedStore.session()) {
                        return Synthetic.create(session, location, options, fragments, 10)
                                .location();
                    }
                }));
    }

    /** A copy of {@link #table} that lasts as long as the row. */
    static String copy(Bench bench, int fragments) {
        return Disk.link(table(bench, fragments), bench.scratch());
    }

    static List<String> copies(Bench bench, int fragments, int count) {
        return Stream.generate(() -> copy(bench, fragments)).limit(count).toList();
    }

    /** The location of a synthetic table that lasts as long as the row, with fragments of so many rows. */
    static String scratchTable(Bench bench, int fragments, int rows, IndexType... indexes) {
        String location = bench.scratch();
        TableOptions options = bench.tableOptions();
        return bench.prepare(1024, () -> {
            try (Session session = UnsyncedStore.session()) {
                Table table = session.createTable(location, Synthetic.schema(1), options);
                for (IndexType index : indexes) {
                    table.createIndex("id", index);
                }
                Synthetic.load(table, fragments, rows, id -> Synthetic.idBounds(id, rows));
                return location;
            }
        });
    }
}
