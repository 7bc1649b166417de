package dev.sarissa.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sarissa.Commit;
import dev.sarissa.CompactionOptions;
import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobResult;
import dev.sarissa.NotFoundException;
import dev.sarissa.OnConflict;
import dev.sarissa.PurgeOptions;
import dev.sarissa.Scan;
import dev.sarissa.Session;
import dev.sarissa.Table;
import dev.sarissa.Version;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.spi.PutResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shortest histories of faults that the engine once had. */
class RegressionTest extends ScriptedHistory {
    @Test
    void addressesAreNotReadFromAPartlyWrittenColumn() {
        append(7);
        append(8);
        setXToId("id = 7");
        table.compaction(CompactionOptions.defaults()).run();

        assertThat(column(Scan.ROW_ADDRESS)).containsExactly(2L << 32, (2L << 32) + 1);
    }

    @Test
    void aPublishDoesNotFinishAJobThatWasRefreshedMeanwhile() {
        append(1);
        Job job = table.job("copy").reads("id").writes("y").begin();
        job.run(copyTo("y"));
        append(2);
        race(Faults.Operation.PUT_IF_ABSENT, "/versions/", other -> other.publish(other.openJob("copy")), () -> {
            job.refresh();
            job.run(copyTo("y"));
        });
        table.publish(job);

        assertThat(column("y")).containsExactly(1L, 2L);
        assertThat(job.isOpen()).isFalse();
    }

    @Test
    void aPublishDoesNotFinishAJobWhoseRowsGrewAfterARestore() {
        append(1);
        Job job = table.job("copy").reads("id").writes("y").begin();
        table.restore(table.latest().version());
        job.run(copyTo("y"));
        race(Faults.Operation.PUT_IF_ABSENT, "/versions/", other -> other.publish(other.openJob("copy")), () -> {
            append(2);
            job.run(copyTo("y"));
        });
        table.publish(job);

        assertThat(column("y")).containsExactly(1L, 2L);
    }

    @Test
    void aRepeatThatLosesItsRaceToTheFirstCallAndARestoreIsRefusedWithNoDoubt() {
        append(1, 2);
        long before = table.latest().version();
        assertThatThrownBy(() -> race(
                        Faults.Operation.PUT_IF_ABSENT,
                        "/versions/",
                        other -> other.withKey("k").delete("id = 1"),
                        () -> {
                            table.withKey("k").delete("id = 1");
                            table.restore(before);
                        }))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("a restore has undone");
    }

    @Test
    void aJobsViewOutlivesItsUpstreamJob() {
        append(1);
        Job upstream =
                table.job("lender").reads("id").writes(LongRows.field("z")).begin();
        upstream.run(copyTo("z"));
        Job downstream =
                table.job("borrower").after(upstream).reads("z").writes("y").begin();
        downstream.run(copyTo("y"));
        table.publish(upstream);

        assertThat(table.staged(downstream).scan().where("y = 1").count()).isEqualTo(1);
    }

    @Test
    void aCleanupThatIsOvertakenAtOnceReportsNoDamage() {
        LongStream.range(0, 4).forEach(this::append);

        assertThatThrownBy(() -> race(
                        Faults.Operation.READ,
                        "/versions/0/2",
                        other -> other.cleanup(Duration.ofDays(1)),
                        () -> table.cleanup(Duration.ZERO)))
                .isInstanceOf(ConflictException.class);
    }

    @Test
    void aRestoredFoldMakesStagedValuesStale() {
        append(1, 2, 3);
        table.tag("unwritten", table.latest().version());
        setXToId("id = 1");
        setXToId("id = 2");
        table.compaction(CompactionOptions.defaults().withFoldColumns(List.of("x")))
                .run();
        table.cleanup(Duration.ZERO);
        long folded = table.latest().version();
        table.restore(table.tags().get("unwritten"));
        Job job = table.job("copy").reads("x").writes("y").begin();
        job.run(copyTo("y"));
        table.restore(folded);
        job.run(copyTo("y"));
        table.publish(job);

        assertThat(column("y")).containsExactly(1L, 2L, -1L);
    }

    @Test
    void aWorkerStagesThoughCleanupHasRemovedTheVersionThatItKnows() {
        append(1);
        IntStream.range(0, 40)
                .forEach(i -> table.job("ended-" + i).writes("y").begin().abort());
        Job job = table.job("copy").reads("id").writes("y").begin();
        JobResult result = job.pending().findFirst().orElseThrow().run(session, copyTo("y"));
        IntStream.range(40, 80)
                .forEach(i -> table.job("ended-" + i).writes("y").begin().abort());
        try (Session worker = session((operation, path) -> Faults.Fault.NONE)) {
            Job handle = worker.open(Simulation.LOCATION).openJob("copy");
            for (long id = 2; id < 4; id++) {
                append(id);
                table.cleanup(Duration.ZERO);
            }
            handle.stage(result);
        }
        table.publish(job);

        assertThat(column("y")).containsExactly(1L, null, null);
    }

    @Test
    void aJobDoesNotReadFromOneThatCleanupHasRemoved() {
        append(1);
        Job first = table.job("first").reads("id").writes(LongRows.field("z")).begin();
        first.run(copyTo("z"));
        table.publish(first);
        IntStream.range(0, 2).forEach(i -> cleanUpLater(table));
        Job second = table.job("second").after(first).reads("z").writes("y").begin();
        second.run(copyTo("y"));
        table.publish(second);

        assertThat(column("y")).containsExactly(1L);
    }

    @Test
    void aPublishLearnsThatCleanupHasRemovedItsJob() {
        LongStream.range(0, 30).forEach(this::append);
        Job job = table.job("copy").reads("id").writes("y").begin();
        job.stage(job.pending().map(task -> task.run(session, copyTo("y"))).toList());

        assertThatThrownBy(() ->
                        race(Faults.Operation.READ, "/objects/", slow -> slow.publish(slow.openJob("copy")), () -> {
                            table.publish(job);
                            cleanUpLater(table);
                        }))
                .isInstanceOf(NotFoundException.class)
                .hasMessageContaining("cleanup has removed it");
    }

    @Test
    void valuesHoldIfTheUpstreamJobOverwritesARival() {
        append(1, 2);
        Job upstream = table.job("lender").reads("id").writes("x").recompute().begin();
        Job rival = table.job("rival").reads("y").writes("x").begin();
        upstream.run(copyTo("x"));
        Job downstream =
                table.job("borrower").after(upstream).reads("x").writes("y").begin();
        downstream.run(copyTo("y"));
        rival.run(copyTo("x"));
        table.publish(rival);
        table.publish(List.of(upstream, downstream), OnConflict.OVERWRITE);

        assertThat(column("y")).containsExactly(1L, 2L);
    }

    @Test
    void valuesAreStaleIfARivalOverwritesTheUpstreamJob() {
        append(1, 2);
        Job upstream = table.job("lender").reads("id").writes("x").oneOff().begin();
        Job rival =
                table.job("rival").reads("y").writes("x").recompute().oneOff().begin();
        upstream.run(copyTo("x"));
        Job downstream =
                table.job("borrower").after(upstream).reads("x").writes("y").begin();
        downstream.run(copyTo("y"));
        table.publish(upstream);
        rival.run(copyTo("x"));
        table.publish(rival);
        downstream.run(copyTo("y"));
        table.publish(downstream);

        assertThat(column("y")).containsExactly(-1L, -1L);
    }

    /** Expires version 2, and stores there what a writer would that has stalled since version 1. */
    private Runnable refillingVersion2(String path, byte[] neverCommitted) {
        return () -> {
            cleanUpLater(table);
            assertThat(store.putIfAbsent(path, neverCommitted)).isEqualTo(PutResult.CREATED);
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"version", "asOf", "history"})
    void aRootThatRefilledAnExpiredNumberIsNeverShown(String way) {
        append(1);
        Instant then = table.history().findFirst().orElseThrow().time();
        LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        append(2);
        String path = ((EngineTable) table).context().storage().layout().root(2);
        Runnable refill = refillingVersion2(path, store.read(path).orElseThrow());

        race(
                Faults.Operation.READ,
                path,
                slow -> {
                    switch (way) {
                        case "version" ->
                            assertThatThrownBy(() -> slow.version(2)).hasMessageContaining("expired");
                        case "asOf" -> assertThatThrownBy(() -> slow.asOf(then)).hasMessageContaining("expired");
                        default ->
                            assertThat(slow.history().map(Version::number)).containsExactly(3L);
                    }
                },
                refill);
    }

    @Test
    void verifyDoesNotBlameTheTableForAVersionThatLostItsTag() {
        append(1);
        table.tag("old", 2);
        cleanUpLater(table);
        String path = ((EngineTable) table).context().storage().layout().root(2);

        assertThatThrownBy(() -> race(Faults.Operation.READ, path, Table::verify, () -> {
                    table.deleteTag("old");
                    store.delete(List.of(path)); // As a cleanup does that has committed, and lists the tags only now.
                }))
                .isInstanceOf(ConflictException.class);
    }

    @Test
    void aLatePinDoesNotKeepARootThatWasNeverCommitted() {
        append(1);
        table.job("copy").reads("id").writes("y").begin();
        TableStorage storage = ((EngineTable) table).context().storage();
        String path = storage.layout().root(2);
        Root first = storage.findRoot(1).orElseThrow();
        append(2);
        cleanUpLater(table);
        // As if cleanup had not seen the job, and a stalled writer had then stored an empty table as version 2.
        store.put(
                path,
                storage.seal(
                        new Root(2, first.nonce(), first.timeMillis(), List.of(), first.features(), first.state())));

        Job job = table.openJob("copy");
        job.run(copyTo("y"));
        table.publish(job);
        assertThat(column("y")).containsExactly(1L, 2L);
    }

    @Test
    void newColumnsEnterInTheOrderOfTheirJobsUpstreamFirst() {
        append(1);
        Job outside = table.job("outside").writes("x").begin();
        Job first = table.job("first")
                .after(outside)
                .reads("x")
                .writes(LongRows.field("a"))
                .begin();
        Job upstream = table.job("lender").writes(LongRows.field("b")).begin();
        Job downstream = table.job("borrower")
                .after(upstream)
                .reads("b")
                .writes(LongRows.field("c"))
                .begin();
        table.publish(first, downstream, upstream);

        assertThat(table.latest().schema().getFields().stream().map(field -> field.getName()))
                .containsExactly("id", "x", "y", "a", "b", "c");
    }

    @Test
    void aRepeatFromASessionThatIsBehindIsKnownAsOne() {
        append(1);
        Job job = table.job("copy").reads("id").writes("y").begin();
        job.run(copyTo("y"));
        List<Commit> commits = new ArrayList<>();
        race(
                Faults.Operation.PUT_IF_ABSENT,
                "/versions/",
                other -> commits.add(other.withKey("k").publish(other.openJob("copy"))),
                () -> commits.add(table.withKey("k").publish(job)));

        assertThat(commits).extracting(Commit::repeated).containsExactly(false, true);
    }

    @Test
    void aRestoreCountsNoRowThatWasDeletedSinceItsPlan() {
        append(1, 2);
        long before = table.latest().version();
        setXToId("id > 0");
        race(
                Faults.Operation.PUT_IF_ABSENT,
                "/versions/",
                other -> assertThat(other.restore(before, List.of("x")).rows()).isEqualTo(1),
                () -> table.delete("id = 1"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anUpdateMeetsNoConflictInARowThatIsDeleted(boolean compacted) {
        append(1, 2);
        append(3);
        Scan read = table.latest().scan().select("id");
        setXToId("id = 1");
        table.delete("id = 1");
        if (compacted) {
            table.compact();
        }

        assertThat(table.update(read, List.of("x"), copyTo("x")).rows()).isEqualTo(2);
        assertThat(column("x")).containsExactly(2L, 3L);
    }

    @Test
    void aDryRunOfAPurgeThatACleanupOvertakesIsAConflict() {
        append(1, 2);
        table.delete("id = 1");
        for (int call = 1; ; call++) {
            cleanUpLater(table);
            setXToId("id = 2");
            int[] callsLeft = {call};
            try (Session other = session((operation, path) -> {
                if (--callsLeft[0] == 0) {
                    cleanUpLater(table);
                }
                return Faults.Fault.NONE;
            })) {
                Throwable error = catchThrowable(() -> other.open(Simulation.LOCATION)
                        .purge(PurgeOptions.defaults().withDryRun(true)));
                assertThat(error == null || error instanceof ConflictException)
                        .as("%s", error)
                        .isTrue();
            }
            if (callsLeft[0] > 0) {
                return;
            }
        }
    }
}
