package dev.sarissa.bench;

import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.TableOptions;
import dev.sarissa.bench.fixture.IcebergTable;
import dev.sarissa.bench.fixture.LanceTable;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Text;
import dev.sarissa.internal.storage.object.Bounds;
import dev.sarissa.internal.storage.object.ObjectId;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;

/** The stored bytes of metadata for each data file. */
final class MetadataSize {
    private MetadataSize() {}

    /** Bytes for a file that a fragment is born with, and for one in a column's manifest. */
    private record Sizes(double birth, double column) implements Serializable {
        @Override
        public String toString() {
            return "%s; %s in a column's manifest".formatted(Text.bytes(birth), Text.bytes(column));
        }
    }

    static List<Line> run(Bench bench) {
        int files = Commits.large(bench);
        Sizes bare = sarissa(bench, files, false);
        return List.of(
                Commits.line(files, "bytes for each data file, statistics aside")
                        .lance(LanceTable.shared(bench, files)
                                .map(location -> Text.bytes((double) Disk.size(location + "/_versions") / files)))
                        .sarissa(bare)
                        .target("≤ 32 B", Math.max(bare.birth(), bare.column()) <= 32),
                new Line("the same with statistics for one column")
                        .iceberg(IcebergTable.shared(bench, files)
                                .map(made -> Text.bytes((double) made.bytes() / files)))
                        .sarissa(sarissa(bench, files, true)));
    }

    private static Sizes sarissa(Bench bench, int files, boolean statistics) {
        String location = bench.scratch();
        TableOptions options = bench.tableOptions();
        return bench.measure(256, () -> {
            try (Session session = Session.create()) {
                Table table = session.createTable(location, Synthetic.schema(1), options);
                Synthetic.load(
                        table,
                        files,
                        Synthetic.ROWS,
                        id -> statistics ? Synthetic.idBounds(id, Synthetic.ROWS) : Bounds.UNKNOWN);
                long born = Disk.size(location);
                Supplier<ObjectId> ids = Synthetic.pastIds(1, System.currentTimeMillis(), files);
                Synthetic.fill(table, Synthetic.column(1), files, fragment -> {
                    ObjectId id = ids.get();
                    return Synthetic.file(
                            id, Synthetic.ROWS, List.of(statistics ? Synthetic.valueBounds(id) : Bounds.UNKNOWN));
                });
                Check.equal("Fragments", table.latest().fragments().count(), files);
                Workload.checkFilled(table, 1, files);
                return new Sizes((double) born / files, (double) (Disk.size(location) - born) / files);
            }
        });
    }
}
