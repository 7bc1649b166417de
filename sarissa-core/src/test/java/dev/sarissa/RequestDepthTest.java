package dev.sarissa;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.internal.engine.Engine;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.internal.storage.FaultyStore;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.ArrowIpcFormat;
import dev.sarissa.testing.DistantStore;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillStart;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Counts the requests that a call waits for one after another, on a clock that only requests move. */
class RequestDepthTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private final List<String> awaited = new ArrayList<>();
    private boolean inBackground;

    /** Background work runs at once. Of parallel requests, the one on the calling thread stands for them all. */
    private Session session() {
        Environment real = new SystemEnvironment(1);
        Environment environment = new Environment() {
            @Override
            public long nowMillis() {
                return 1_900_000_000_000L + awaited.size();
            }

            @Override
            public long randomLong() {
                return real.randomLong() | 1; // Never zero by any even modulus, so staging never folds by chance.
            }

            @Override
            public void sleep(long millis) {}

            @Override
            public Executor executor() {
                return work -> {
                    boolean was = inBackground;
                    inBackground = true;
                    work.run();
                    inBackground = was;
                };
            }

            @Override
            public void close() {
                real.close();
            }
        };
        ObjectStore store = new DistantStore(new FaultyStore(fixture.store, (operation, path) -> {
            if (!inBackground) {
                awaited.add(operation + " " + path);
            }
            return Faults.Fault.NONE;
        }));
        return Engine.create(
                SessionOptions.defaults(), new Engine.Parts(environment, any -> store, ArrowIpcFormat::new));
    }

    @Test
    void anAppendWaitsForTwoRequestsThoughBuffersFlush() {
        try (Session session = session()) {
            Table table = session.createTable(TableFixture.LOCATION, Longs.schema("id", "x"), TableFixture.TINY_NODES);
            table.append(fixture.rows(0, 1), TableFixture.SMALL_FRAGMENTS);
            FragmentWriter writer = table.writer(TableFixture.SMALL_FRAGMENTS);
            for (int row = 1; row < 200; row++) {
                List<NewFragment> written = writer.write(session, fixture.rows(row, 1));
                awaited.clear();
                table.append(written);
                assertThat(awaited).hasSize(2);
            }
            assertThat(fixture.paths("/objects/")).hasSizeGreaterThan(50);
            assertThat(table.verify().problems()).isEmpty();
            table.cleanup(Duration.ZERO);
        }
        assertThat(Longs.byId(fixture.open().latest(), "x")).isEqualTo(Longs.expected(200, id -> id));
    }

    @Test
    void aPublishOfOthersWorkWaitsForFiveRequests() {
        Table table = fixture.create(40, TableOptions.defaults());
        fixture.stageTenTimesX(table, "y", 3);
        try (Session session = session()) {
            Table publisher = session.open(TableFixture.LOCATION);
            List<Job> job = List.of(publisher.openJob("y"));
            publisher.publish(job, OnConflict.FAIL);
            fixture.stageTenTimesX(table, "y", 3);
            awaited.clear();
            assertThat(publisher.publish(job, OnConflict.FAIL).rows()).isEqualTo(12);
            assertThat(awaited).hasSizeLessThanOrEqualTo(5);
        }
    }

    @Test
    void soDoesThePublishThatFinishesAJobWhoseTasksItGaveOut() {
        fixture.create(40, TableOptions.defaults());
        try (Session session = session()) {
            Table table = session.open(TableFixture.LOCATION);
            Job job = fixture.stageTenTimesX(table, "y");
            awaited.clear();

            assertThat(table.publish(job).rows()).isEqualTo(40);

            assertThat(awaited).hasSizeLessThanOrEqualTo(5);
            assertThat(job.isOpen()).isFalse();
        }
    }

    @Test
    void aBackfillAfterOneAppendedRowMakesFewRequestsHoweverManyCameBefore() {
        fixture.create(40, TableOptions.defaults());
        try (Session session = session()) {
            Table table = session.open(TableFixture.LOCATION);
            for (int round = 0; round < 10; round++) {
                table.append(fixture.rows(40 + round, 1));
                IoStats before = session.io();
                BackfillStart start =
                        table.job("y").reads("x").writes(Longs.field("y")).start(BackfillOptions.defaults());
                BackfillReport report = ((BackfillStart.Running) start)
                        .run()
                        .compute(
                                fixture.function(x -> x, "y"),
                                RunOptions.defaults().withThreads(1));
                assertThat(report.publishedRows()).isEqualTo(round == 0 ? 41 : 1);
                IoStats made = session.io().since(before);
                assertThat(made.reads() + made.writes() + made.lists()).isLessThanOrEqualTo(round == 0 ? 40 : 20);
            }
        }
    }
}
