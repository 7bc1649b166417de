package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A backfill with more workers than fragments. */
class FewFragmentsTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private Table tableOf(int... fragmentRows) {
        Table table = fixture.create(0, TableOptions.defaults());
        for (int rows : fragmentRows) {
            table.append(fixture.rows(table.latest().rowCount(), rows));
        }
        return table;
    }

    private static List<Long> taskRows(Job job, int workers) {
        return job.remote()
                .pending(Integer.MAX_VALUE, workers)
                .map(task -> (long) task.rows())
                .toList();
    }

    @Test
    void onlyLargeFragmentsAreCutAndOnlyForIdleWorkers() {
        Job job = Fills.job(tableOf(60_000, 10, 20_000), "y", "x").begin();

        assertThat(taskRows(job, 3)).containsExactly(60_000L, 10L, 20_000L);
        assertThat(taskRows(job, 4)).containsExactly(20_000L, 20_000L, 20_000L, 10L, 20_000L);
        assertThat(taskRows(job, 1000)).hasSize(7 + 1 + 2).allMatch(rows -> rows == 10 || rows >= 8192);
    }

    @Test
    void threadsShareOneFragmentAroundItsDeletedRows() {
        Table table = tableOf(30_000);
        table.delete("id IN (0, 9999, 10000, 29999)");
        Job job = Fills.job(table, "y", "x").begin();
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        CompletableFuture<Void> allAtWork = new CompletableFuture<Void>().orTimeout(1, TimeUnit.MINUTES);

        long staged = job.run(
                fixture.function(
                        x -> {
                            if (threads.add(Thread.currentThread()) && threads.size() == 3) {
                                allAtWork.complete(null);
                            }
                            allAtWork.join();
                            return 10 * x;
                        },
                        "y"),
                RunOptions.defaults().withThreads(3));
        table.publish(job);

        assertThat(staged).isEqualTo(29_996).isEqualTo(fixture.computedRows.get());
        assertThat(Longs.byId(table.latest(), "y"))
                .isEqualTo(Longs.expected(30_000, id -> 10 * id, 0, 9999, 10_000, 29_999));
        assertThat(Fills.states(table, "y")).isEqualTo("29996 fresh");
    }
}
