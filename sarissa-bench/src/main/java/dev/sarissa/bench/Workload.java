package dev.sarissa.bench;

import dev.sarissa.Commit;
import dev.sarissa.Job;
import dev.sarissa.JobResult;
import dev.sarissa.JobTask;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.bench.fixture.Synthetic;
import dev.sarissa.bench.harness.Check;
import dev.sarissa.bench.harness.Cost;
import dev.sarissa.bench.harness.Stopwatch;
import java.util.List;
import java.util.Locale;

/** A kind of small commit to a {@link Synthetic} table. */
enum Workload {
    /** Fills a column ten fragments at a time, in order. */
    ADJACENT,
    /** Fills a column ten fragments at a time, chosen at random. */
    SCATTERED,
    /** Appends a fragment at a time. */
    APPEND;

    static final int BATCH = 10;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Makes the commits in a new session, checks them, and gives their mean. */
    Cost run(String location, int column, int commits) {
        try (Session session = Session.create()) {
            CommitSeries series = new CommitSeries(this, session, location, column);
            Cost cost = series.run(commits).cost();
            series.check();
            return cost;
        }
    }

    static Job job(Table table, int column) {
        String name = Synthetic.column(column);
        return table.job(name).reads("id").writes(name).begin();
    }

    /** Stages and publishes the tasks ten at a time, with each pair of calls as one step. */
    static void backfill(Table table, Job job, List<JobTask> tasks, Stopwatch clock) {
        for (int first = 0; first + BATCH <= tasks.size(); first += BATCH) {
            List<JobResult> results = tasks.subList(first, first + BATCH).stream()
                    .map(task -> Synthetic.result(table, task))
                    .toList();
            Commit commit = clock.time(() -> {
                job.stage(results);
                return table.publish(job);
            });
            Check.equal("Published rows", commit.rows(), (long) BATCH * Synthetic.ROWS);
        }
    }

    static long files(Table table, int column) {
        return table.latest().columns().get(column).patches();
    }

    static void checkFilled(Table table, int column, long fragments) {
        Check.equal("Files in the column", files(table, column), fragments);
    }
}
