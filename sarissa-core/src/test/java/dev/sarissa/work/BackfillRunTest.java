package dev.sarissa.work;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.BatchFunction;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.RunOptions;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.Table;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The rules that every front end's backfill follows. */
class BackfillRunTest {
    private static final RunOptions ONE_THREAD = RunOptions.defaults().withThreads(1);
    private static final BackfillOptions USUAL = BackfillOptions.defaults();

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private static Job begin(Table table) {
        return table.job("y").reads("x").writes(Longs.field("y")).begin();
    }

    /** Ten times x, after a step that may do anything. */
    private BatchFunction tenTimes(LongConsumer before) {
        return fixture.function(
                x -> {
                    before.accept(x);
                    return 10 * x;
                },
                "y");
    }

    private static FunctionFailedException failure(long fragmentId) {
        return new FunctionFailedException("Failed on " + fragmentId, fragmentId, null);
    }

    @Test
    void bringsInAppendedRowsAndComputesAgainOnlyThoseWhoseInputsChanged() {
        Table table = fixture.create(8);
        Job job = begin(table);
        table.append(fixture.rows(8, 4));
        BatchFunction function = tenTimes(x -> {
            if (x == 11) {
                fixture.set(table, "x", 100, "id = 2");
            }
        });

        BackfillReport report = job.backfill(USUAL).compute(function, ONE_THREAD);

        assertThat(report)
                .isEqualTo(new BackfillReport(13, 12, 0, 0, 0, table.latest().version(), true));
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(12, id -> id == 2 ? 1000 : 10 * id));
    }

    @Test
    void inputsThatNeverRestEndItAfterTwentyPasses() {
        Table table = fixture.create(1);
        BatchFunction function = tenTimes(x -> fixture.set(table, "x", x + 1, "id = 0"));

        BackfillReport report = begin(table).backfill(USUAL).compute(function, ONE_THREAD);

        assertThat(report)
                .isEqualTo(new BackfillReport(20, 0, 1, 0, 0, table.latest().version(), false));
    }

    @Test
    void aLimitOnFragmentsHoldsOverAllPasses() {
        Table table = fixture.create(12);

        BackfillReport report = begin(table).backfill(USUAL).compute(tenTimes(x -> {}), ONE_THREAD.withMaxFragments(2));

        assertThat(report).isEqualTo(new BackfillReport(8, 8, 4, 0, 0, 2, false));
    }

    @Test
    void publishesOnTheWay() {
        Table table = fixture.create(12);
        BackfillRun run = begin(table).backfill(USUAL.withPublishEvery(Duration.ofHours(1)));
        BatchFunction function = tenTimes(x -> {
            if (x == 7) {
                fixture.advance(Duration.ofHours(1));
            }
        });

        assertThat(run.compute(function, ONE_THREAD)).isEqualTo(new BackfillReport(12, 12, 0, 0, 0, 3, true));
        assertThat(byId(table.version(2), "y")).isEqualTo(expected(12, id -> id < 8 ? 10 * id : null));
    }

    @Test
    void aStoreThatFailsForAWhileCostsOnlyTheTaskThatItFailed() {
        fixture.create(12);
        AtomicInteger faults = new AtomicInteger();
        Table table = fixture.open((operation, path) ->
                path.contains("receipt-") && faults.getAndDecrement() > 0 ? Faults.Fault.FAIL : Faults.Fault.NONE);
        AtomicBoolean once = new AtomicBoolean();
        BatchFunction function = tenTimes(x -> {
            if (x == 4 && !once.getAndSet(true)) {
                faults.set(1);
            }
        });

        assertThat(begin(table).run(function, ONE_THREAD)).isEqualTo(12);
        assertThat(fixture.computedRows).hasValue(16);
    }

    @Test
    void errorsAreRetriedByTheirKindWhileNothingIsAchieved() {
        Job job = begin(fixture.create(4));
        ToLongFunction<SarissaException> tries = error -> {
            BackfillRun run = job.backfill(USUAL);
            long count = 1;
            for (; run.survives(error) && run.endPass(); count++) {
                run = job.remote().resume(run.save());
            }
            return count;
        };

        assertThat(tries.applyAsLong(new InvalidInputException("Wrong"))).isEqualTo(1);
        assertThat(tries.applyAsLong(new StorageException("Down"))).isEqualTo(4);
        assertThat(tries.applyAsLong(new ExpiredTaskException(0, "gone", null))).isEqualTo(20);
    }

    @Test
    void aStoreThatKeepsFailingEndsItUnlessLongStretchesOfWorkLieBetween() {
        Job job = begin(fixture.create(4));
        ToLongFunction<Duration> passes = length -> {
            BackfillRun run = job.backfill(USUAL);
            long count = 0;
            do {
                run = job.remote().resume(run.save());
                run.staged(1);
                fixture.advance(length);
            } while (++count < 100 && run.survives(new StorageException("Down")) && run.endPass());
            return count;
        };

        assertThat(passes.applyAsLong(Duration.ZERO)).isEqualTo(24);
        assertThat(passes.applyAsLong(Duration.ofMinutes(1))).isEqualTo(100);
    }

    @Test
    void aBrokenFunctionIsReportedThoughATaskThenExpires() {
        BackfillRun run = begin(fixture.create(4)).backfill(USUAL);
        LongStream.range(0, 16).forEach(id -> run.failed(failure(20 - id)));

        assertThat(run.goesOn()).isFalse();
        assertThat(run.survives(new ExpiredTaskException(0, "gone", null))).isTrue();
        assertThatThrownBy(run::endPass).hasMessageStartingWith("Failed on 5. It failed on 15 more.");
    }

    @Test
    void aFragmentIsGivenUpOnlyOnceItHasLostAWorkerAlone() {
        Job job = begin(fixture.create(12));
        BackfillRun first = job.backfill(USUAL.withRetries(0));
        first.lost(List.of(0L, 1L), "killed");
        assertThat(first.failedFragments()).isEmpty();
        assertThat(first.endPass()).isTrue();

        BackfillRun second = fixture.open().openJob("y").remote().resume(first.save());
        assertThat(second.suspectFragments()).containsExactlyInAnyOrder(0L, 1L);
        second.lost(List.of(1L), "killed again");
        second.staged(4);
        assertThat(second.endPass()).isTrue();

        BackfillRun third = job.remote().resume(second.save());
        assertThat(third.failedFragments()).containsExactly(1L);
        assertThatThrownBy(third::endPass)
                .isInstanceOf(FunctionFailedException.class)
                .hasMessageContainingAll("fragment 1: it lost its worker: killed again", "(rows: 4)");
    }

    @Test
    void aStateThatIsDamagedOrOfAnotherJobIsRefused() {
        Table table = fixture.create(4);
        Job job = begin(table);
        String saved = job.backfill(USUAL).save();
        RemoteJob other = table.job("z").writes(Longs.field("z")).begin().remote();

        assertThatThrownBy(() -> other.resume(saved)).hasMessageContaining("exactly as it was given");
        for (int length = 0; length < saved.length(); length++) {
            String cut = saved.substring(0, length);
            assertThatThrownBy(() -> job.remote().resume(cut)).isInstanceOf(InvalidInputException.class);
        }
    }

    @Test
    void defaultNamesAreThoseOfTheFirstRelease() {
        Table table = fixture.create(4);
        assertThat(BackfillRun.jobName(List.of("a", "b"))).isEqualTo("backfill-a-b");
        assertThat(BackfillRun.jobName(table, "y", "text", false)).isEqualTo("backfill-y-5a58eb97");
        assertThat(BackfillRun.jobName(table, "a.b", "text", false)).isEqualTo("backfill-a_b-5a58eb97");

        table.job("backfill-a.b-5a58eb97").writes(Longs.field("a.b")).begin();
        assertThat(BackfillRun.jobName(table, "a.b", "text", false)).isEqualTo("backfill-a.b-5a58eb97");
        assertThat(BackfillRun.jobName(table, "a.b", "text", true)).startsWith("backfill-a_b-");
    }
}
