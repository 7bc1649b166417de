package dev.sarissa;

import static dev.sarissa.testing.Fills.ONE_THREAD;
import static dev.sarissa.testing.Fills.backfill;
import static dev.sarissa.testing.Fills.job;
import static dev.sarissa.testing.Fills.states;
import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.types.Batches;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A bad row costs one row. */
class BadRowsTest {
    private static final BackfillOptions RECORDING = BackfillOptions.defaults().withRecordedErrors(true);

    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private Table create(int rows) {
        return fixture.session()
                .createTable(
                        TableFixture.LOCATION,
                        fixture.rows(0, rows),
                        TableOptions.defaults(),
                        WriteOptions.defaults().withRowsPerFragment(5000));
    }

    private static UnaryOperator<Long> failingOn(LongPredicate bad) {
        return x -> {
            if (bad.test(x)) {
                throw new IllegalStateException("bad " + x);
            }
            return 10 * x;
        };
    }

    @Test
    void byDefaultTheOthersAreStagedAndTheErrorNamesARow() {
        Table table = create(10_000);

        assertThatThrownBy(() -> backfill(fixture, job(table, "y", "x"), failingOn(x -> x == 5017 || x == 9000)))
                .isInstanceOfSatisfying(
                        FunctionFailedException.class,
                        error -> assertThat(error.rowId()).hasValue((1L << 32) + 17))
                .hasMessageContainingAll("IllegalStateException: bad 5017", "_rowid 4294967313", "1 more")
                .hasCauseInstanceOf(IllegalStateException.class);

        assertThat(table.openJob("y").progress()).isEqualTo(new Job.Progress(0, 9998, 2));
        assertThat(table.openJob("y").activity().failedRows()).isEqualTo(2);
        assertThat(backfill(fixture, job(table, "y", "x"), x -> 10 * x).computedRows())
                .isEqualTo(2);
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(10_000, id -> 10 * id));
    }

    @Test
    void aRecordedFailureWaitsForAChangedInputOrARetry() {
        Table table = create(300);

        BackfillReport report = backfill(fixture, job(table, "y", "x"), RECORDING, failingOn(x -> x >= 100 && x < 200));
        backfill(fixture, job(table, "z", "y"), y -> y + 1);
        table.delete("id = 0");
        TableFixture.compact(table, 1000);

        assertThat(report).isEqualTo(new BackfillReport(200, 200, 0, 100, 0, 2, true));
        assertThat(states(table, "z")).isEqualTo("199 fresh, 100 waiting");
        assertThat(errors(table)).hasSize(100).startsWith("100 IllegalStateException bad 100");
        assertThat(table.refreshing("y").upToDate()).isPresent();
        fixture.set(table, "x", 1, "id = 100");
        assertThat(backfill(fixture, table.refreshing("y"), failingOn(x -> x > 1))
                        .computedRows())
                .isEqualTo(1);
        assertThat(backfill(fixture, table.refreshing("y").retryFailed(), RECORDING, failingOn(x -> x == 150))
                        .failedRows())
                .isEqualTo(1);
        assertThat(states(table, "y")).isEqualTo("298 fresh, 1 failed");
        assertThat(table.jobs()).isEmpty();
    }

    private static List<String> errors(Table table) {
        List<String> errors = new ArrayList<>();
        Batches.drain(
                table.latest().errors("y"),
                batch -> batch.contentToTSVString()
                        .lines()
                        .skip(1)
                        .forEach(line -> errors.add(line.replace('\t', ' '))));
        return errors;
    }

    @Test
    void aRunOverItsBudgetPublishesNothingHoweverOftenItIsRepeated() {
        Table table = create(15_000);

        for (int run = 0; run < 3; run++) {
            assertThatThrownBy(() -> backfill(
                            fixture, job(table, "y", "x"), RECORDING.withMaxErrors(2), failingOn(x -> x % 5000 == 7)))
                    .hasMessageContaining("limit of 2");
        }

        assertThat(table.latest().version()).isEqualTo(1);
        assertThat(backfill(fixture, job(table, "y", "x"), RECORDING.withMaxErrors(3), failingOn(x -> x % 5000 == 7))
                        .failedRows())
                .isEqualTo(3);
    }

    @Test
    void aBrokenFunctionStopsEarly() {
        Table table = create(200_000);
        AtomicInteger calls = new AtomicInteger();

        assertThatThrownBy(() -> job(table, "y", "x")
                        .begin()
                        .run(
                                input -> {
                                    throw new IllegalStateException("call " + calls.incrementAndGet());
                                },
                                ONE_THREAD))
                .isInstanceOf(FunctionFailedException.class);

        assertThat(calls.get()).isLessThan(500);
    }

    @Test
    void aFunctionThatGivesOneValueForABatchIsNotRunRowByRow() {
        Table table = create(100);
        BatchFunction one = input -> Longs.batch(input.getVector(0).getAllocator(), 1, row -> 1L, "y");

        assertThatThrownBy(
                        () -> job(table, "y", "x").begin().backfill(RECORDING).compute(one, ONE_THREAD))
                .hasMessageContaining("it returned 1 rows for a batch of");
        assertThat(table.openJob("y").progress().stagedRows()).isZero();
    }

    @Test
    void anErrorIsKeptWithinItsBounds() {
        Table table = create(2500);

        backfill(fixture, job(table, "y", "x"), RECORDING.withMaxErrors(2500), x -> {
            throw new IllegalStateException(x + "!".repeat(5000));
        });

        List<String> errors = errors(table);
        assertThat(errors)
                .hasSize(2500)
                .allMatch(error -> error.contains("IllegalStateException") && error.length() < 540);
        assertThat(errors).filteredOn(error -> error.contains("!")).hasSize(1000);
    }

    @Test
    void aRetryThatFailsDoesNotBindTheNextRun() {
        Table table = create(10);
        backfill(fixture, job(table, "y", "x"), RECORDING, failingOn(x -> x == 3));
        assertThatThrownBy(() -> backfill(fixture, table.refreshing("y").retryFailed(), failingOn(x -> x == 3)))
                .isInstanceOf(FunctionFailedException.class);
        table.append(fixture.rows(10, 2));

        assertThat(backfill(fixture, table.refreshing("y"), failingOn(x -> x == 3))
                        .publishedRows())
                .isEqualTo(2);
        assertThat(table.jobs()).isEmpty();
    }
}
