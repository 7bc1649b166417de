package dev.sarissa.spark.internal.procedure;

import dev.sarissa.Compaction;
import dev.sarissa.CompactionReport;
import dev.sarissa.spark.internal.session.Cluster;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.function.Function;

/**
 * Runs a compaction on executors, a wave of tasks to each commit. The driver holds one wave's tasks and results, and no
 * row map passes through it on the way to the store.
 */
public final class Waves {
    public static final int TASKS_MAX = 10_000;
    private static final long SOURCE_FRAGMENTS_MAX = 200_000;

    private Waves() {}

    public static CompactionReport run(
            Compaction compaction, int tasksPerCommit, Function<Compaction.Task, Compaction.Result> execute) {
        Iterator<Compaction.Task> plan = compaction.plan().iterator();
        CompactionReport total = new CompactionReport(0, 0, 0, 0);
        do {
            total = total.plus(compaction.commit(Cluster.map(nextWave(plan, tasksPerCommit), execute)));
        } while (plan.hasNext());
        return total;
    }

    private static List<Compaction.Task> nextWave(Iterator<Compaction.Task> plan, int tasksMax) {
        List<Compaction.Task> wave = new ArrayList<>();
        long fragments = 0;
        while (wave.size() < tasksMax && fragments < SOURCE_FRAGMENTS_MAX && plan.hasNext()) {
            Compaction.Task task = plan.next();
            wave.add(task);
            fragments += task.sourceFragments();
        }
        return wave;
    }
}
