package dev.sarissa;

import static dev.sarissa.testing.Longs.byId;
import static dev.sarissa.testing.Longs.expected;
import static dev.sarissa.testing.Longs.field;
import static dev.sarissa.testing.TableFixture.LOCATION;
import static dev.sarissa.testing.TableFixture.SMALL_FRAGMENTS;
import static dev.sarissa.testing.TableFixture.copy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.Job.Progress;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.testing.Longs;
import dev.sarissa.testing.TableFixture;
import dev.sarissa.work.RemoteJob;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobTest {
    @RegisterExtension
    final TableFixture fixture = new TableFixture();

    @Test
    void stagingMakesNoVersionAndAPublishShowsWhatIsStagedSoFar() {
        Table table = fixture.create(20);
        Job job = fixture.stageTenTimesX(table, "a", 2);
        assertThat(table.latest().version()).isEqualTo(1);
        assertThat(job.progress()).isEqualTo(new Progress(0, 8, 12));

        assertThat(table.publish(job)).isEqualTo(new Commit(2, 8));
        assertThat(table.publish(job)).as("a repeat").isEqualTo(new Commit(2, 0));
        assertThat(byId(table.latest(), "a")).isEqualTo(expected(20, id -> id < 8 ? 10 * id : null));
        assertThat(job.progress()).isEqualTo(new Progress(8, 0, 12));
        assertThat(table.jobs()).extracting(Job::name).containsExactly("a");
    }

    @Test
    void anotherProcessResumesWithoutRecomputingAndFinishes() {
        fixture.stageTenTimesX(fixture.create(20), "a", 3);
        Table table = fixture.open();
        Job job = fixture.stageTenTimesX(table, "a");
        table.publish(job);
        assertThat(fixture.computedRows).hasValue(20);
        assertThat(byId(table.latest(), "a")).isEqualTo(expected(20, id -> 10 * id));
        assertThat(job.isOpen()).isFalse();
        assertThat(table.jobs()).isEmpty();
        assertThat(table.publish(table.openJob("a"))).isEqualTo(new Commit(2, 0));
        assertThat(fixture.paths("receipt")).isEmpty();

        table.append(fixture.rows(20, 2));
        table.publish(fixture.stageTenTimesX(table, "a"));
        assertThat(fixture.computedRows).as("a new job of the same name").hasValue(22);
    }

    @Test
    void aWrittenNullIsDone() {
        Table table = fixture.create(8);
        Job job = table.job("a").reads("x").writes(field("a")).begin();
        job.run(fixture.function(x -> null, "a"));
        table.publish(job);
        assertThat(table.job("again").reads("x").writes("a").begin().pending()).isEmpty();
    }

    @Test
    void refreshBringsInAppendedRows() {
        Table table = fixture.create(4);
        Job job = fixture.stageTenTimesX(table, "a");
        table.append(fixture.rows(4, 8), SMALL_FRAGMENTS);
        assertThat(job.pending()).isEmpty();
        assertThat(table.staged(job).rowCount()).isEqualTo(4);

        job.refresh();
        assertThat(job.pinnedVersion()).isEqualTo(2);
        assertThat(fixture.open().openJob("a").pending().map(JobTask::fragmentId))
                .containsExactly(1L, 2L);
        table.publish(job);
        assertThat(job.isOpen()).isTrue();
    }

    @Test
    void onlyARefreshThatBringsInRowsMakesAVersion() {
        Table table = fixture.create(4);
        Job job = fixture.stageTenTimesX(table, "a");
        assertThat(table.latest().version()).isEqualTo(1);
        table.delete("id = 1");
        job.refresh();
        assertThat(table.latest().version()).isEqualTo(2);

        table.append(fixture.rows(4, 4));
        job.refresh();
        job.refresh();
        assertThat(table.latest().version()).isEqualTo(4);
        table.cleanup(Duration.ZERO);
        assertThat(fixture.open().openJob("a").progress()).isEqualTo(new Progress(0, 3, 4));
    }

    @Test
    void tasksAndResultsTravelAndWorkersReadNoMetadata() {
        Table table = fixture.create(12);
        Job job = table.job("ab").reads("x").writes(field("a"), field("b")).begin();
        Session worker = fixture.session();
        job.stage(job.pending()
                .map(task -> copy(copy(task).run(worker, fixture.function(x -> -x, "b", "a"))))
                .toList());
        assertThat(worker.io().reads()).isZero();
        assertThat(fixture.paths("receipt")).hasSize(1);
        table.publish(job);
        assertThat(byId(table.latest(), "b")).isEqualTo(expected(12, id -> -id));
    }

    @Test
    void tenJobsPublishInOneVersionAndTheirViewsCombine() {
        Table table = fixture.create(8);
        Job[] jobs = IntStream.range(0, 10)
                .mapToObj(i -> fixture.stageTenTimesX(table, "c" + i))
                .toArray(Job[]::new);
        List<List<Object>> preview = Longs.rows(table.staged(jobs).scan());
        assertThat(table.staged(jobs).scan().where("c3 = 70 AND c9 > 0").count())
                .isEqualTo(1);
        assertThat(table.publish(jobs)).isEqualTo(new Commit(2, 80));
        assertThat(Longs.rows(table.latest().scan())).isEqualTo(preview);
        assertThat(preview.get(1)).hasSize(12).endsWith(10L);
    }

    @Test
    void aPublishOfSeveralIsAllOrNothingAndNamesTheJobAtFault() {
        Table table = fixture.create(8);
        Job good = fixture.stageTenTimesX(table, "a");
        Job bad = fixture.stageTenTimesX(table, "b");
        table.addColumn(field("b"));
        assertThatThrownBy(() -> table.publish(good, bad))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("job 'b'");
        assertThat(table.latest().version()).isEqualTo(2);

        table.renameColumn("b", "other");
        assertThat(table.publish(good, bad).rows()).isEqualTo(16);
    }

    @Test
    void aWrongRowCountOrTypeIsRefusedAtStaging() {
        Table table = fixture.create(4);
        JobTask task =
                table.job("a").writes(field("a")).begin().pending().findFirst().orElseThrow();
        for (int rows : List.of(3, 6)) {
            assertThatThrownBy(() -> task.write(fixture.session(), fixture.reader(rows, row -> 1L, "a")))
                    .hasMessageContaining("4 rows, but " + rows + " were given");
        }
        assertThatThrownBy(() -> task.write(fixture.session(), fixture.reader(4, row -> 1L, "b")))
                .isInstanceOf(InvalidInputException.class);
        assertThat(fixture.paths(".lance")).hasSize(1);
        assertThatThrownBy(() -> table.job("x")
                        .writes(Field.nullable("x", ArrowType.Utf8.INSTANCE))
                        .begin())
                .hasMessageContaining("The column 'x' is");
        assertThatThrownBy(() -> table.job("a").writes(field("a")).recompute().begin())
                .hasMessageContaining("another definition");
    }

    @Test
    void aFailureOnOneRowLeavesTheOthersStaged() {
        Table table = fixture.create(40);
        Job job = table.job("a").reads("x").writes(field("a")).begin();
        assertThatThrownBy(() -> job.run(
                        fixture.function(x -> 100 / (x - 13), "a"),
                        RunOptions.defaults().withThreads(3)))
                .isInstanceOfSatisfying(
                        FunctionFailedException.class,
                        e -> assertThat(e.fragmentId()).isEqualTo(3))
                .hasMessageContaining("fragment 3")
                .hasCauseInstanceOf(ArithmeticException.class);
        assertThat(job.progress()).isEqualTo(new Progress(0, 39, 1));
    }

    @Test
    void anIncrementRunsOnceAcrossPartialPublishesAndCompactions() {
        Table table = fixture.create(24);
        Job job = table.job("increment").reads("x").writes("x").recompute().begin();
        for (int targetRows = 8; job.isOpen(); targetRows *= 2) {
            job.run(fixture.function(x -> x + 1, "x"), RunOptions.defaults().withMaxFragments(1));
            table.publish(job);
            TableFixture.compact(table, targetRows);
            table.cleanup(Duration.ZERO);
        }
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(24, id -> id + 1));
        assertThat(fixture.computedRows).hasValue(24);
    }

    @Test
    void ofTwoResultsForTheSameRowsTheLaterReadIsKept() {
        Table table = fixture.create(4);
        Job job = table.job("a").writes(field("a")).begin();
        JobTask early = job.pending().findFirst().orElseThrow();
        table.addColumn(field("other"));
        JobTask late = job.pending().findFirst().orElseThrow();
        job.stage(late.write(fixture.session(), fixture.reader(4, row -> 2L, "a")));
        job.stage(early.write(fixture.session(), fixture.reader(4, row -> 1L, "a")));
        assertThat(table.publish(job).rows()).isEqualTo(4);
        assertThat(byId(table.latest(), "a")).isEqualTo(expected(4, id -> 2L));
    }

    @ParameterizedTest
    @CsvSource({"KEEP_EXISTING, false", "KEEP_EXISTING, true", "OVERWRITE, false", "OVERWRITE, true"})
    void cellsThatAnotherJobPublishedAreAConflictToSettle(OnConflict settle, boolean recompute) {
        Table table = fixture.create(8);
        table.addColumn(field("a"));
        JobBuilder builder = table.job("mine").reads("x").writes("a");
        Job mine = (recompute ? builder.recompute() : builder).begin();
        mine.run(fixture.function(x -> -x, "a"));
        table.publish(fixture.stageTenTimesX(table, "a", 1));

        assertThatThrownBy(() -> table.publish(mine))
                .isInstanceOf(ConflictException.class)
                .hasMessageContainingAll("job 'mine'", "job 'a'");
        table.publish(List.of(mine), settle);
        assertThat(byId(table.latest(), "a"))
                .isEqualTo(expected(8, id -> id < 4 && settle == OnConflict.KEEP_EXISTING ? 10 * id : -id));
        assertThat(mine.isOpen()).isFalse();
    }

    @Test
    void aSecondStageReadsTheFirstBeforeItPublishes() {
        Table table = fixture.create(12);
        Job first = fixture.stageTenTimesX(table, "a", 2);
        Job second = table.job("b").after(first).reads("a").writes(field("b")).begin();
        assertThat(second.run(fixture.function(a -> a + 1, "b"))).isEqualTo(8);
        assertThatThrownBy(() -> table.publish(second))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("Publish that job first");

        TableFixture.compact(table, 100);
        fixture.set(table, "x", 100, "id = 1");
        assertThat(table.publish(second, first).rows())
                .as("the row whose first input changed is in neither")
                .isEqualTo(14);
        table.publish(fixture.stageTenTimesX(table, "a"));
        assertThat(second.run(fixture.function(a -> a + 1, "b"))).isEqualTo(5);
        table.publish(second);
        assertThat(byId(table.latest(), "b")).isEqualTo(expected(12, id -> id == 1 ? 1001 : 10 * id + 1));
        assertThat(table.jobs()).isEmpty();
    }

    @Test
    void anAbortedJobCannotPublishAndItsNameIsFree() {
        Table table = fixture.create(8);
        Job job = fixture.stageTenTimesX(table, "a");
        fixture.open().openJob("a").abort();
        assertThatThrownBy(() -> table.publish(job))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("aborted");
        table.cleanup(Duration.ZERO);
        table.cleanup(Duration.ZERO);
        assertThatThrownBy(() -> table.publish(job)).isInstanceOf(NotFoundException.class);
        assertThat(fixture.paths(".lance")).hasSize(2);
        assertThat(table.job("a").writes(field("a")).begin().progress()).isEqualTo(new Progress(0, 0, 8));
    }

    @Test
    void aRunStopsSoonAfterAnotherProcessAborts() {
        Table table = fixture.create(40);
        Job job = table.job("a").reads("x").writes(field("a")).begin();
        RunOptions options = RunOptions.defaults().withThreads(1).withListener(rows -> {
            fixture.open().openJob("a").abort();
            fixture.advance(Duration.ofSeconds(10));
        });
        assertThatThrownBy(() -> job.run(fixture.function(x -> x, "a"), options))
                .isInstanceOf(ConflictException.class)
                .hasMessageContaining("aborted");
        assertThat(fixture.computedRows).hasValue(4);
    }

    @Test
    void aRunPlansAgainWhenCleanupHasTakenItsInputs() {
        Table table = fixture.create(12);
        Job job = table.job("a").reads("x").writes(field("a")).begin();
        AtomicBoolean once = new AtomicBoolean();
        RunOptions options = RunOptions.defaults().withThreads(1).withListener(rows -> {
            if (!once.getAndSet(true)) {
                Table other = fixture.open();
                TableFixture.compact(other, 100);
                other.openJob("a").refresh();
                other.cleanup(Duration.ZERO);
            }
        });
        assertThat(job.run(fixture.function(x -> x, "a"), options)).isEqualTo(12);
        assertThat(fixture.computedRows).hasValue(12);
    }

    @Test
    void aTaskWhoseInputsCleanupHasTakenSaysThatItHasExpired() {
        Table table = fixture.create(12);
        Job job = table.job("a").reads("x").writes(field("a")).begin();
        JobTask old = job.pending().findFirst().orElseThrow();
        TableFixture.compact(table, 100);
        job.refresh();
        table.cleanup(Duration.ZERO);

        assertThatThrownBy(() -> old.run(fixture.session(), fixture.function(x -> x, "a")))
                .isInstanceOf(ExpiredTaskException.class)
                .hasMessageContaining("Ask for the pending tasks again");

        JobTask fresh = job.pending().findFirst().orElseThrow();
        fixture.store.delete(fixture.paths(".lance"));
        assertThatThrownBy(() -> fresh.run(fixture.session(), fixture.function(x -> x, "a")))
                .isInstanceOf(CorruptTableException.class);
    }

    @Test
    void aRemoteTaskExpiresIfCleanupTakesItsUpstreamInputsWhileItReads() throws IOException {
        Table table = fixture.create(4);
        Job upstream = fixture.stageTenTimesX(table, "a");
        RemoteJob job = table.job("b")
                .reads("a")
                .after(upstream)
                .writes(field("b"))
                .begin()
                .remote();
        String token = job.pending(4).findFirst().orElseThrow().token();

        try (ArrowReader inputs = job.read(List.of(token))) {
            upstream.abort();
            table.cleanup(Duration.ZERO);
            assertThatThrownBy(inputs::loadNextBatch)
                    .isInstanceOf(ExpiredTaskException.class)
                    .hasMessageContaining("the job that it comes after");
        }
    }

    @Test
    void aJobDoesNotResumeWithItsInputsInAnotherOrder() {
        Table table = fixture.create(4);
        JobBuilder job = table.job("a").writes(field("a"));
        job.reads("id", "x").begin();
        assertThatThrownBy(() -> job.reads("x", "id").begin()).hasMessageContaining("from [id, x] in that order");

        table.renameColumn("id", "key");
        assertThat(job.reads("key", "x").begin().inputs().getFields())
                .extracting(Field::getName)
                .containsExactly("id", "x");

        table.renameColumn("x", "id");
        table.renameColumn("key", "x");
        assertThatThrownBy(() -> job.reads("x", "id").begin()).hasMessageContaining("another definition");
        assertThat(job.reads("id", "x").begin().isOpen()).isTrue();
    }

    @Test
    void aJobDoesNotResumeAfterAJobThatItWasNotBegunAfter() {
        Table table = fixture.create(4);
        Job up = table.job("up").reads("x").writes("x").recompute().begin();
        JobBuilder plain = table.job("plain").reads("x").writes(field("a"));
        JobBuilder chained = table.job("chained").reads("x").writes(field("b"));
        plain.begin();
        chained.after(up).begin();

        assertThatThrownBy(() -> plain.after(up).begin()).hasMessageContaining("after no other job");
        assertThat(chained.after(up).begin().isOpen()).isTrue();
        up.run(fixture.function(x -> 7L, "x"));
        table.publish(up);
        assertThat(chained.after(up).begin().isOpen()).isTrue();
        assertThat(plain.after(up).begin().isOpen()).isTrue();
    }

    @Test
    void aJobResumesByTheNewNameOfItsColumnAndARepeatSurvivesCleanup() {
        Table table = fixture.create(8);
        table.publish(fixture.stageTenTimesX(table, "a", 1));
        table.renameColumn("a", "b");
        Job job = table.job("a").reads("x").writes("b").begin();
        job.run(fixture.function(x -> 10 * x, "a"));
        table.publish(job);
        table.cleanup(Duration.ofDays(7));
        assertThat(table.publish(job).rows()).isZero();
        assertThat(byId(table.latest(), "b")).isEqualTo(expected(8, id -> 10 * id));
    }

    @Test
    void aJobThatEndsWhileAWorkerPinsHandsOutNothing() {
        Table table = fixture.create(8);
        Job job = fixture.stageTenTimesX(table, "a", 1);
        table.addColumn(field("other"));
        Table stalled = fixture.open((call, path) -> {
            if (call == Faults.Operation.PUT && path.contains("/pin-") && job.isOpen()) {
                table.publish(fixture.stageTenTimesX(table, "a"));
                table.cleanup(Duration.ZERO);
            }
            return Faults.Fault.NONE;
        });
        assertThatThrownBy(stalled.openJob("a")::pending)
                .isInstanceOf(NotFoundException.class)
                .hasMessageContaining("has ended");
    }

    @Test
    void workThatARestoreTookAwayIsKeptForTheNextRestore() {
        Table table = fixture.create(8);
        TableFixture.compact(table, 100);
        Job job = fixture.stageTenTimesX(table, "a");
        table.restore(1);
        assertThat(table.publish(job).rows()).isZero();
        table.restore(2);
        assertThat(table.publish(job).rows()).isEqualTo(8);
    }

    @Test
    void receiptsAreFoldedSoThatAReaderNeedsFew() {
        fixture.stageTenTimesX(fixture.create(4000, TableOptions.defaults()), "a", 900)
                .progress();
        Session session = fixture.session();
        assertThat(session.open(LOCATION).openJob("a").progress()).isEqualTo(new Progress(0, 3600, 400));
        assertThat(session.io().reads()).isLessThan(45);
    }

    @Test
    void replacesAColumnInOneCall() {
        Table table = fixture.create(12);
        table.delete("id = 5");
        Snapshot read = table.latest();
        TableFixture.compact(table, 100);
        assertThat(table.replaceColumn(read, "x", Map.of(1L, fixture.reader(3, row -> -1L, "x")))
                        .rows())
                .isEqualTo(3);
        assertThat(byId(table.latest(), "x")).isEqualTo(expected(12, id -> id / 4 == 1 ? -1 : id, 5));
        assertThat(table.jobs()).isEmpty();
        assertThatThrownBy(() -> table.replaceColumn(read, "x", Map.of(1L, fixture.reader(3, row -> -2L, "x"))))
                .isInstanceOf(ConflictException.class);
    }
}
