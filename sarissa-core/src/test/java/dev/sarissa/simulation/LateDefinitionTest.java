package dev.sarissa.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.Job;
import dev.sarissa.internal.engine.EngineTable;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.storage.Faults;
import dev.sarissa.spi.PutResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The put of a job's definition may arrive at any time, however much has happened since it was sent. */
class LateDefinitionTest extends ScriptedHistory {
    @Test
    void aSlowCleanupSparesAJobWhoseLateClaimTookAFreedName() {
        append(1);
        CompletableFuture<Void> claiming = new CompletableFuture<>();
        CompletableFuture<Void> freed = new CompletableFuture<>();
        CompletableFuture<Void> begun = CompletableFuture.runAsync(() -> race(
                Faults.Operation.PUT_IF_ABSENT,
                "/jobs/",
                slow -> slow.job("copy").writes("y").begin(),
                () -> {
                    claiming.complete(null);
                    freed.join();
                }));
        claiming.join();
        table.job("copy").writes("x").begin().abort();
        assertThatThrownBy(() -> race(Faults.Operation.DELETE, "/versions/", ScriptedHistory::cleanUpLater, () -> {
                    cleanUpLater(table);
                    freed.complete(null);
                    begun.join();
                }))
                .hasMessageContaining("overtaken");

        assertThat(table.openJob("copy").outputs().getFields()).containsExactly(LongRows.field("y"));
    }

    @Test
    void aSlowCleanupsDeleteSparesAJobWhoseClaimWasLate() {
        append(1);
        CompletableFuture<Void> claiming = new CompletableFuture<>();
        CompletableFuture<Void> freed = new CompletableFuture<>();
        CompletableFuture<Void> begun = CompletableFuture.runAsync(() -> race(
                Faults.Operation.PUT_IF_ABSENT,
                "/jobs/",
                slow -> slow.job("copy").reads("id").writes("y").begin().run(copyTo("y")),
                () -> {
                    claiming.complete(null);
                    freed.join();
                }));
        claiming.join();
        table.job("copy").writes("x").begin().abort();

        assertThatThrownBy(() -> race(Faults.Operation.DELETE, "/jobs/", ScriptedHistory::cleanUpLater, () -> {
                    cleanUpLater(table);
                    freed.complete(null);
                    begun.join();
                }))
                .hasMessageContaining("overtaken");
        table.publish(table.openJob("copy"));
        assertThat(column("y")).containsExactly(1L);
    }

    @Test
    void aJobBeginsThoughItsUpstreamJobIsForgottenMeanwhile() {
        append(1);
        Job first = table.job("first").reads("id").writes(LongRows.field("z")).begin();
        first.run(copyTo("z"));
        race(
                Faults.Operation.PUT_IF_ABSENT,
                "/jobs/",
                slow -> slow.job("second")
                        .after(slow.openJob("first"))
                        .reads("z")
                        .writes("y")
                        .begin(),
                () -> {
                    table.publish(first);
                    cleanUpLater(table);
                });

        Job second = table.openJob("second");
        second.run(copyTo("y"));
        table.publish(second);
        assertThat(column("y")).containsExactly(1L);
    }

    /** Runs {@code meanwhile} when a cleanup has listed the definitions, and has yet to commit its generation floor. */
    private void whileCleanupForgetsJobs(Runnable meanwhile) {
        table.job("ended").writes("x").begin().abort();
        long raise = table.latest().version() + 2;
        race(Faults.Operation.PUT_IF_ABSENT, "/versions/0/" + raise, ScriptedHistory::cleanUpLater, meanwhile);
    }

    @Test
    void aJobThatBeginsWhileCleanupForgetsOthersStaysOpen() {
        append(1);
        whileCleanupForgetsJobs(() -> table.job("copy").writes("y").begin());

        assertThat(table.jobs()).extracting(Job::name).containsExactly("copy");
        assertThat(table.history()
                        .limit(2)
                        .map(version -> version.changes().get(0).operation()))
                .containsOnly("cleanup");
    }

    @Test
    void workOnADefinitionThatCleanupDidNotListIsKept() {
        append(1);
        table.job("copy").reads("id").writes("y").begin();
        JobCatalog catalog = new JobCatalog(((EngineTable) table).context().storage());
        String path = catalog.path(catalog.all().get(0));
        byte[] delayed = store.read(path).orElseThrow();
        store.delete(List.of(path));
        whileCleanupForgetsJobs(() -> {
            store.put(path, delayed);
            table.openJob("copy").run(copyTo("y"));
        });

        assertThat(table.publish(table.openJob("copy")).rows()).isEqualTo(1);
    }

    /** Its writer has died, so nobody refreshes the job. The tag keeps the root of its scope, and no row map. */
    @Test
    void aLateJobCoversItsRowsThoughCleanupHasForgottenWhereTheyWent() {
        append(1);
        append(2);
        table.job("copy").reads("id").writes("y").begin();
        JobCatalog catalog = new JobCatalog(((EngineTable) table).context().storage());
        String path = catalog.path(catalog.all().get(0));
        byte[] delayed = store.read(path).orElseThrow();
        store.delete(List.of(path));
        table.tag("kept", table.latest().version());
        table.compact();
        cleanUpLater(table);
        store.put(path, delayed);

        Job job = table.openJob("copy");
        assertThat(job.progress().pendingRows()).isEqualTo(2);
        job.run(copyTo("y"));
        table.publish(job);
        assertThat(column("y")).containsExactly(1L, 2L);
        assertThat(job.isOpen()).isFalse();
    }

    @Test
    void aDefinitionThatArrivesAgainOpensNoJob() {
        append(1);
        Job job = table.job("copy").writes("y").begin();
        JobCatalog catalog = new JobCatalog(((EngineTable) table).context().storage());
        String path = catalog.path(catalog.all().get(0));
        byte[] definition = store.read(path).orElseThrow();
        job.abort();
        cleanUpLater(table);
        assertThat(store.putIfAbsent(path, definition)).isEqualTo(PutResult.CREATED);

        assertThat(table.jobs()).isEmpty();
        assertThat(job.isOpen()).isFalse();
        assertThat(table.job("copy").writes("x").begin().isOpen()).isTrue();
        cleanUpLater(table);
        assertThat(store.read(path)).isEmpty();
    }
}
