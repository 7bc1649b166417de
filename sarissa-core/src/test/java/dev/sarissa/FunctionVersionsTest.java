package dev.sarissa;

import static dev.sarissa.testing.Fills.ONE_THREAD;
import static dev.sarissa.testing.Fills.job;
import static dev.sarissa.testing.Fills.states;
import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.testing.Fills;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillRun;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two functions never mix unseen. */
class FunctionVersionsTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    private BackfillReport backfill(JobBuilder job, UnaryOperator<Long> compute) {
        return Fills.backfill(fixture, job, compute);
    }

    private static JobBuilder by(Table table, String fingerprint) {
        return job(table, "y", "x").fingerprint(fingerprint);
    }

    private Table filledByA() {
        Table table = fixture.create(8);
        backfill(by(table, "a"), x -> 10 * x);
        return table;
    }

    private static void assertRefused(JobBuilder job, String... words) {
        assertThatThrownBy(job::begin).isInstanceOf(InvalidInputException.class).hasMessageContainingAll(words);
    }

    @Test
    void anotherFingerprintDescriptionOrInputIsRefusedWithBothWaysOn() {
        Table table = filledByA();

        assertRefused(by(table, "b"), "its code was another", "keep_values", "function_version");
        assertRefused(by(table, "a").describedAs("v2"), "it had no description");
        assertRefused(job(table, "y", "id").fingerprint("a"), "it read [x], and this reads [id]");
        assertThat(job(table, "y", "x").upToDate())
                .as("with no fingerprint, the rest decides")
                .isPresent();
    }

    @Test
    void keepingValuesRecordsTheNewFunction() {
        Table table = filledByA();

        assertThat(backfill(by(table, "b").keepValues(), x -> -1L).computedRows())
                .isZero();
        assertThat(by(table, "b").upToDate()).isPresent();
        assertRefused(by(table, "a"), "another function");
    }

    @Test
    void aNewVersionMakesAllButCorrectionsStaleAtItsFirstPublish() {
        Table table = filledByA();
        fixture.set(table, "y", -1, "id = 5");
        Job job = by(table, "b").functionVersion("2").begin();
        job.run(fixture.function(x -> 100 * x, "y"), ONE_THREAD.withMaxFragments(1));
        assertThat(states(table, "y")).isEqualTo("8 fresh");

        table.publish(job);

        assertThat(states(table, "y")).isEqualTo("5 fresh, 3 stale");
        assertThat(backfill(by(table, "b"), x -> 100 * x).computedRows()).isEqualTo(3);
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(8, id -> id == 5 ? -1 : 100 * id));
        assertThat(table.latest().computedColumns().get(0).functionVersion()).isEqualTo("2");
    }

    @Test
    void anOldScriptCannotUndoANewModel() {
        Table table = filledByA();
        backfill(by(table, "b").functionVersion("2"), x -> 100 * x);

        assertRefused(by(table, "a"), "another function");
        assertRefused(by(table, "a").functionVersion("1"), "has gone on from function version '1' to '2'");
        assertThat(backfill(by(table, "a").functionVersion("1").recompute(), x -> 10 * x)
                        .computedRows())
                .isEqualTo(8);
    }

    private Table halfStagedByA() {
        Table table = fixture.create(8);
        by(table, "a").begin().run(fixture.function(x -> 10 * x, "y"), ONE_THREAD.withMaxFragments(1));
        return table;
    }

    @Test
    void anEditedFunctionResumesAJobOnlyIfToldToKeepItsWork() {
        Table table = halfStagedByA();

        assertRefused(by(table, "b"), "is open with another function", "keep_values", "function_version");
        by(table, "b").keepValues().begin();
        assertThat(table.jobs()).hasSize(1);
        assertThat(backfill(by(table, "b"), x -> 10 * x).computedRows()).isEqualTo(4);
        assertThat(by(table, "b").upToDate()).isPresent();
        fixture.advance(Duration.ofDays(1));
        table.cleanup(Duration.ZERO);
        assertThat(fixture.paths("/jobs/")).isEmpty();
    }

    @Test
    void aNewVersionReplacesAnOpenJobAndItsWork() {
        Table table = halfStagedByA();

        assertThat(backfill(by(table, "b").functionVersion("2"), x -> 100 * x).computedRows())
                .isEqualTo(8);
        assertThat(byId(table.latest(), "y")).isEqualTo(expected(8, id -> 100 * id));
    }

    @Test
    void aFunctionThatNeverComputedAnythingCanSimplyBeMended() {
        Table table = fixture.create(8);
        assertThatThrownBy(() -> backfill(by(table, "a"), x -> Math.floorDiv(x, 0)))
                .isInstanceOf(FunctionFailedException.class);

        assertThat(backfill(by(table, "b"), x -> x).publishedRows()).isEqualTo(8);
    }

    @ParameterizedTest
    @CsvSource({"KEEP_EXISTING, '8 fresh, 4 stale', 2", "OVERWRITE, '4 fresh, 8 stale', 1"})
    void aJobThatAnotherFunctionHasOvertakenPublishesOnlyIfToldWhoWins(OnConflict rule, String states, String version) {
        Table table = filledByA();
        Job newer = table.job("newer")
                .reads("x")
                .writes("y")
                .fingerprint("b")
                .functionVersion("2")
                .begin();
        newer.run(fixture.function(x -> 100 * x, "y"));
        table.append(fixture.rows(8, 4));
        Job old = by(table, "a").begin();
        old.run(fixture.function(x -> 10 * x, "y"));
        table.publish(newer);

        assertThatThrownBy(() -> table.publish(old))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("another function");
        table.publish(List.of(old), rule);

        assertThat(states(table, "y")).isEqualTo(states);
        assertThat(table.latest().computedColumns().get(0).functionVersion()).isEqualTo(version);
    }

    @Test
    void ofTwoJobsThatEachGiveAColumnItsFirstFingerprintTheSecondIsRefused() {
        Table table = fixture.create(4);
        backfill(job(table, "y", "x"), x -> 10 * x);
        table.append(fixture.rows(4, 4));
        Job first = table.job("first").reads("x").writes("y").fingerprint("a").begin();
        first.run(fixture.function(x -> 10 * x, "y"), ONE_THREAD);
        Job second = table.job("second").reads("x").writes("y").fingerprint("b").begin();
        table.publish(first);
        table.append(fixture.rows(8, 4));
        second.refresh();
        second.run(fixture.function(x -> -x, "y"), ONE_THREAD);

        assertThatThrownBy(() -> table.publish(second))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("another function");
    }

    @Test
    void anAmendedJobStillMakesStaleWhatAnotherHasKeptMeanwhile() {
        Table table = filledByA();
        JobBuilder next = table.job("next").reads("x").writes("y").functionVersion("2");
        next.fingerprint("new").begin();
        backfill(by(table, "a, edited").keepValues(), x -> 10 * x);

        backfill(next.fingerprint("new, edited").keepValues(), x -> -x);

        assertThat(byId(table.latest(), "y")).isEqualTo(expected(8, id -> -id));
    }

    @ParameterizedTest
    @CsvSource({"old, y", "1, y", "old, before", "1, before"})
    void theRefreshOfARenamedColumnLeavesAloneAJobOnItsFormerName(String version, String jobName) {
        Table table = fixture.create(8);
        backfill(job(table, "y", "x").functionVersion(version), x -> 10 * x);
        table.renameColumn("y", "before");
        fixture.set(table, "x", 100, "id = 1");
        Job successor = table.job(BackfillRun.jobName(List.of(jobName)))
                .reads("x")
                .writes(Longs.field("y"))
                .begin();
        successor.run(fixture.function(x -> -x, "y"), ONE_THREAD.withMaxFragments(1));

        if (jobName.equals("before")) {
            assertRefused(table.refreshing("before"), "another definition");
        } else {
            assertThat(backfill(table.refreshing("before"), x -> 10 * x).computedRows())
                    .isEqualTo(1);
            assertThat(byId(table.latest(), "before")).containsEntry(1L, 1000L);
        }
        assertThat(successor.isOpen()).isTrue();
        assertThat(successor.progress()).isEqualTo(new Job.Progress(0, 4, 4));
    }

    @Test
    void codeWhoseOutputsAreGivenInAnotherOrderIsAnotherFunction() {
        Table table = fixture.create(4);
        JobBuilder both = table.job("both").reads("x").fingerprint("a");
        Job job = both.writes(Longs.field("p"), Longs.field("q")).begin();
        job.run(fixture.function(x -> x, "p", "q"));
        table.publish(job);

        assertRefused(both.writes("q", "p"), "it wrote [p, q] in that order");
        assertThat(both.writes("p", "q").upToDate()).isPresent();
    }
}
