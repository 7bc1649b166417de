package dev.sarissa.internal.job;

import dev.sarissa.Commit;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.NotFoundException;
import dev.sarissa.OnConflict;
import dev.sarissa.Snapshot;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.ChangeKey;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.commit.Outcome;
import dev.sarissa.internal.context.Names;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.scan.TableSnapshot;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.types.NearNames;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.arrow.vector.ipc.ArrowReader;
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
        return catalog.all().stream()
                .filter(job -> job.isOpenIn(latest))
                .sorted(Comparator.comparing(JobDefinition::name))
                .<Job>map(job -> new TableJob(table, job))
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

    /** A publish with a caller's key may be a repeat that applied nothing, so it leaves the receipts to a later one. */
    public Commit publish(List<Job> handles, OnConflict onConflict, @Nullable ChangeKey key) {
        List<TableJob> jobs = distinct(handles);
        List<JobState> states = Parallel.map(table.environment().executor(), jobs, job -> job.load(false));
        if (table.log().known().version() < JobState.newestRead(states).version()) {
            table.log().latest();
        }
        Publish publish = new Publish(states, onConflict, header -> {});
        Outcome outcome = table.committer().commit(publish, key == null ? ChangeKey.random(table.environment()) : key);
        for (int i = 0; key == null && !Publish.leftWorkStaged(outcome.effect()) && i < jobs.size(); i++) {
            jobs.get(i).area().discard(states.get(i).staged().receipts());
        }
        return outcome.toCommit();
    }

    /** What a job has published is only in later versions than its pin, so its view then moves to the latest. */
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

    /** The same path as a job's, with nothing stored: the files are an ordinary change's until they are committed. */
    public Change replacement(RootContent read, String name, Map<Long, ArrowReader> values) {
        Column column =
                Names.checkAssignable(read.schema().require(name), read.header().config());
        ReadVersions readVersions = ReadVersions.of(read.root());
        long startMillis = readVersions.startMillis(table.environment());
        ObjectId id = ObjectId.next(table.environment(), ObjectId.NO_OWNER, startMillis);
        JobDefinition job = new JobDefinition(
                id,
                "",
                Long.MAX_VALUE,
                "",
                true,
                readVersions,
                read.root().nonce(),
                new TableSchema(List.of()),
                new TableSchema(List.of(column)),
                List.of());
        StagingArea area = new StagingArea(table.storage(), job);
        Pin pin = job.firstPin();
        TaskPlanner planner = new TaskPlanner(
                table.address(), read, new JobState(job, new StagingArea.Staged(pin, area.nothing()), null, Map.of()));
        TreeWriter<List<StagedFile>> files =
                area.writer(area.nothing(), read.header().config(), startMillis);
        new TreeMap<>(values).forEach((fragmentId, reader) -> {
            Fragment fragment = fragmentId < 0 ? null : read.fragment(fragmentId);
            if (fragment == null || fragment.liveRows() == 0) {
                throw new InvalidInputException(
                        "Version %d has no rows in a fragment %d.".formatted(readVersions.version(), fragmentId));
            }
            ValueTask task = planner.task(planner.shares(fragmentId, fragment).get(0));
            files.set(fragmentId, List.of(task.write(table, reader).file()));
        });
        JobState state = new JobState(job, new StagingArea.Staged(pin, files.tree()), null, Map.of());
        return new Publish(
                List.of(state), OnConflict.FAIL, header -> readVersions.check(header, Operation.PUBLISH, startMillis));
    }
}
