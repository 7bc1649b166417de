package dev.sarissa.bench;

import dev.sarissa.Session;
import dev.sarissa.TableOptions;
import dev.sarissa.TreeReport;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.fixture.UnsyncedStore;
import dev.sarissa.bench.harness.Bench;
import dev.sarissa.bench.harness.Disk;
import dev.sarissa.bench.harness.Line;
import dev.sarissa.bench.harness.Suite;
import dev.sarissa.bench.harness.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The bytes of small commits for several shapes of tree. Time is not measured, so nothing is synced. */
final class Shapes {
    static final Suite SUITE = new Suite("shapes", 3L << 30, List.of(new Suite.Row("sweep", Shapes::sweep)));

    private Shapes() {}

    private static List<Line> sweep(Bench bench) {
        return List.of(
                shape(bench, 16, 16),
                shape(bench, 32, 8),
                shape(bench, 32, 16),
                shape(bench, 64, 8),
                shape(bench, 64, 16),
                shape(bench, 64, 32),
                shape(bench, 128, 16));
    }

    private static Line shape(Bench bench, int kib, int children) {
        TableOptions options = bench.tableOptions().withMaxNodeBytes(kib << 10).withMaxChildrenPerNode(children);
        int fragments = Commits.large(bench);
        int commits = SmallCommits.commits(bench);
        String location = bench.scratch();
        String figures = bench.measure(1024, () -> {
            List<String> parts = new ArrayList<>();
            for (Workload workload : Workload.values()) {
                try (Session session = UnsyncedStore.session()) {
                    TreeReport tree = Synthetic.create(session, location, options, fragments, 10)
                            .latest()
                            .fragmentTree();
                    if (parts.isEmpty()) {
                        parts.add("height " + tree.height());
                    }
                    parts.add(workload.name().toLowerCase(Locale.ROOT) + " "
                            + Text.bytes(
                                    workload.run(session, location, commits).bytes()));
                }
                Disk.delete(Path.of(location));
            }
            return String.join(", ", parts);
        });
        return Commits.line(fragments, "bytes a commit with nodes of %d KiB and %d children".formatted(kib, children))
                .sarissa(figures);
    }
}
