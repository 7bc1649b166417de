package dev.sarissa.internal.job;

import dev.sarissa.Commit;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.NotFoundException;
import dev.sarissa.OnConflict;
import dev.sarissa.Snapshot;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.scan.TableSnapshot;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.types.NearNames;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The operations of a table that concern its jobs as a whole. */
public final class Jobs {
    private final TableContext table;
    private final JobCatalog catalog;

    public Jobs(TableContext table) {
        this.table = table;
        catalog = new JobCatalog(table.storage());
    }

    public Job open(String name) {
        RootContent latest = table.latest();
        List<JobDefinition> named = catalog.named(name);
        Optional<JobDefinition> open = JobCatalog.firstOpen(named, latest);
        if (open.isPresent()) {
            return new TableJob(table, open.get());
        }
        JobRecord ended =
                named.isEmpty() ? null : latest.job(named.get(named.size() - 1).key());
        if (ended != null && ended.status() == JobRecord.Status.FINISHED) {
            return new TableJob(table, named.get(named.size() - 1));
        }
        throw new NotFoundException("The table has no open job '%s'.%s"
                .formatted(
                        name,
                        ended != null
                                ? " It was aborted."
                                : NearNames.suggest(
                                        name, list().stream().map(Job::name).toList())));
    }

    public List<Job> list() {
        RootContent latest = table.latest();
        return openDefinitions(catalog, latest).stream()
                .<Job>map(job -> new TableJob(table, job))
                .toList();
    }

    /** The open jobs by name, each as it was last amended. */
    static List<JobDefinition> openDefinitions(JobCatalog catalog, Content latest) {
        Map<ObjectId, JobDefinition> open = new LinkedHashMap<>();
        catalog.all().stream().filter(job -> job.isOpenIn(latest)).forEach(job -> open.put(job.id(), job));
        return open.values().stream()
                .sorted(Comparator.comparing(JobDefinition::name))
                .toList();
    }

    private List<TableJob> distinct(List<Job> handles) {
        if (handles.isEmpty()) {
            throw new InvalidInputException("Name at least one job.");
        }
        Map<ObjectId, TableJob> jobs = new LinkedHashMap<>();
        handles.stream()
                .map(handle -> TableJob.of(table, handle))
                .forEach(job -> jobs.putIfAbsent(job.definition().id(), job));
        return List.copyOf(jobs.values());
    }

    /**
     * Deletes the receipts afterwards, except under a caller's key. Such a call may repeat one that has landed, and then gets
     * that one's result, while the receipts that it has loaded may hold work that was staged since.
     */
    public Commit publish(List<Job> handles, OnConflict onConflict, @Nullable ChangeKey key) {
        List<TableJob> jobs = distinct(handles);
        List<JobState> states = Parallel.map(table.environment().executor(), jobs, job -> job.load(false));
        if (table.log().known().version() < JobState.newestRead(states).version()) {
            table.log().latest();
        }
        Publish publish = new Publish(states, onConflict);
        Outcome outcome = table.committer().commit(publish, key == null ? ChangeKey.random(table.environment()) : key);
        for (int i = 0; key == null && !Publish.leftWorkStaged(outcome.effect()) && i < jobs.size(); i++) {
            jobs.get(i).area().discard(states.get(i).staged().receipts());
        }
        return outcome.toCommit();
    }

    /**
     * Shows the version that the tasks last read. But a publish puts values in a later version and deletes their receipts, so
     * from then on only the latest version shows all of a job's work.
     */
    public Snapshot staged(List<Job> handles) {
        List<TableJob> jobs = distinct(handles);
        List<JobState> states = jobs.stream().map(job -> job.load(true)).toList();
        Optional<RootContent> read =
                table.storage().findRoot(JobState.newestRead(states)).map(table::content);
        RootContent latest = table.latest();
        jobs.forEach(job -> job.checkOpen(latest));
        RootContent base =
                states.stream().anyMatch(state -> state.anyHasPublished(latest)) ? latest : read.orElse(latest);
        return new TableSnapshot(table, new StagedView(base, states));
    }
}
