package dev.sarissa.internal.job;

import dev.sarissa.BatchFunction;
import dev.sarissa.Commit;
import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.Job;
import dev.sarissa.JobResult;
import dev.sarissa.JobStager;
import dev.sarissa.JobTask;
import dev.sarissa.RunOptions;
import dev.sarissa.Snapshot;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.computed.StatusReader;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.RootId;
import dev.sarissa.internal.metadata.model.RowError;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.scan.TableSnapshot;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.write.CommittedReads;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.RemoteJob;
import dev.sarissa.work.RowFailure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A handle on a job. */
public final class TableJob implements Job {
    private static final int PIN_ATTEMPTS_MAX = 20;

    private final TableContext table;
    private final JobDefinition job;
    private final StagingArea area;

    private volatile @Nullable RootContent lastScope;
    private volatile boolean hasStagers;

    TableJob(TableContext table, JobDefinition job) {
        this.table = table;
        this.job = job;
        area = new StagingArea(table.storage(), job);
    }

    /** One whose maker has a version at hand that is likely to be its scope. */
    TableJob(TableContext table, JobDefinition job, RootContent scope) {
        this(table, job);
        lastScope = scope;
    }

    static TableJob of(TableContext table, Job handle) {
        TableJob job = Handles.unwrap(handle, TableJob.class);
        table.checkOwns(job.table.address(), job.job.title());
        return job;
    }

    public TableContext table() {
        return table;
    }

    JobDefinition definition() {
        return job;
    }

    StagingArea area() {
        return area;
    }

    @Override
    public String name() {
        return job.name();
    }

    @Override
    public String description() {
        return job.description();
    }

    @Override
    public Schema inputs() {
        return job.inputs().arrow();
    }

    @Override
    public Schema outputs() {
        return job.outputs().arrow();
    }

    @Override
    public boolean recomputes() {
        return job.recompute();
    }

    @Override
    public Optional<String> filter() {
        return Optional.of(job.fields().getFilter().getPredicate()).filter(text -> !text.isEmpty());
    }

    @Override
    public long pinnedVersion() {
        return area.pin().with(table.latest().job(job.key())).scope();
    }

    @Override
    public void refresh() {
        refresh(false);
    }

    /**
     * Moving the scope is a commit to the job's record, and so is finishing the job. So a publish either sees the added
     * rows and leaves the job open, or comes first, and this is refused.
     *
     * @param always whether to move the scope even if that brings in no fragment
     */
    void refresh(boolean always) {
        Pin markers = area.pin();
        for (int attempts = 0; attempts < PIN_ATTEMPTS_MAX; attempts++) {
            RootContent latest = pinLatest(markers);
            checkOpen(latest);
            long version = latest.root().version();
            RootContent scope = scope(markers.with(latest.job(job.key())).scopeRoot());
            if (!always && scope != null && !JobState.hasNewFragments(scope, latest)) {
                return;
            }
            table.committer().commit(Change.of(Operation.REFRESH, job.name(), draft -> {
                checkOpen(draft);
                JobRecord record = job.recordIn(draft);
                if (record.scopeVersion() < version
                        && draft.header().retention().floor() <= version) {
                    draft.setJob(job.key(), record.withScope(version, 0));
                }
                return Effect.NONE;
            }));
            if (onKnownVersion(job::recordIn).scopeVersion() >= version) {
                return;
            }
        }
        throw keepsExpiring();
    }

    /**
     * The latest version, which cleanup keeps from now on unless the job has finished. A cleanup commits its floor and then
     * lists the pins. So if the floor has not passed the version once its marker is written, no cleanup misses the marker.
     */
    private RootContent pinLatest(Pin markers) {
        RootContent latest = latestForWork();
        for (int attempts = 0; attempts < PIN_ATTEMPTS_MAX; attempts++) {
            if (job.hasFinishedIn(latest) || latest.root().id().equals(markers.readRoot())) {
                return latest;
            }
            area.pinRead(markers, latest.root().id());
            RootContent after = table.latest();
            if (after.root().retention().floor() <= latest.root().version()) {
                return latest;
            }
            latest = after;
        }
        throw keepsExpiring();
    }

    private ConflictException keepsExpiring() {
        return new ConflictException(
                "Cleanup keeps expiring the version that %s pins. Give it a longer age.".formatted(job.title()));
    }

    /** The latest version. If the job is open in it, no cleanup can shut it out any more, so its work is safe. */
    private RootContent latestForWork() {
        RootContent latest = table.latest();
        return latest.job(job.key()) == null ? GenerationFloor.settle(table, latest) : latest;
    }

    @Override
    public Stream<JobTask> pending() {
        return pending(1, TaskPlanner::task);
    }

    <T> Stream<T> pending(int workers, BiFunction<TaskPlanner, TaskPlanner.Share, T> form) {
        JobState state = load(true);
        RootContent pinned = pinLatest(state.staged().pin());
        if (job.hasFinishedIn(pinned)) {
            return Stream.empty();
        }
        TaskPlanner planner = new TaskPlanner(table.address(), pinned, new Survey(table, pinned, state).run(area));
        return planner.shares(workers).map(share -> form.apply(planner, share));
    }

    @Override
    public Snapshot remaining() {
        JobState state = load(true);
        RootContent latest = latestForWork();
        checkOpen(latest);
        return new TableSnapshot(
                table, new RemainingView(latest, new Resolver(latest, new Survey(table, latest, state).run(area))));
    }

    @Override
    public JobStager stager(Snapshot read) {
        RootContent content = CommittedReads.content(table, read);
        long version = content.root().version();
        if (!job.upstreamInputs().isEmpty()) {
            throw new InvalidInputException(
                    "The %s takes inputs from another job, which only its own tasks can read. Use those."
                            .formatted(job.title()));
        }
        if (version < job.start().version()) {
            throw new InvalidInputException(
                    "The %s began on version %d, so it cannot take values for version %d. Read a later one, or use another job."
                            .formatted(job.title(), job.start().version(), version));
        }
        JobState state = load(true);
        Pin pin = state.staged().pin();
        if (version > pin.read()) {
            area.pinRead(pin, content.root().id());
        }
        RootContent latest = latestForWork();
        checkOpen(latest);
        if (version != pin.read()) {
            TableContext.checkRetained(
                    version, latest.header(), latest.root().state().tags());
        }
        table.committer().upgrade();
        hasStagers = true;
        return new AddressStager(table.address(), content, state);
    }

    /** Stagers read nothing, and so never combine receipts as other workers do. The handle that made them does it. */
    void combineStagersReceipts() {
        if (hasStagers) {
            area.loadAndCombine(table.log().known().header());
        }
    }

    /**
     * Call this before reading the root that the state is judged against. Otherwise a publish could land and delete its
     * receipts in between, and their rows would look neither done nor staged.
     */
    JobState load(boolean combine) {
        StagingArea.Staged staged = staged(
                combine ? area::loadAndCombine : area::load, table.log().known().header());
        Pin pin = staged.pin().with(onKnownVersion(job::recordIn));
        Map<Long, JobState> upstreams = new HashMap<>();
        JobCatalog catalog = new JobCatalog(table.storage());
        for (JobDefinition.UpstreamInput link : job.upstreamInputs()) {
            if (!upstreams.containsKey(link.jobKey())
                    && onKnownVersion(content -> JobRecord.isOpen(content.job(link.jobKey())))) {
                catalog.find(link.jobName(), link.jobId())
                        .ifPresent(
                                upstream -> upstreams.put(link.jobKey(), new TableJob(table, upstream).load(combine)));
            }
            JobState upstreamWork = upstreams.get(link.jobKey());
            if (upstreamWork != null) {
                link.checkUpstream(upstreamWork.job().outputCount());
            }
        }
        return new JobState(job, staged.with(pin), scope(pin.scopeRoot()), upstreams);
    }

    /** Cleanup may delete an ended job's receipts while they are read. Such a job has nothing left to publish. */
    private StagingArea.Staged staged(Function<Header, StagingArea.Staged> loader, Header header) {
        try {
            return loader.apply(header);
        } catch (CorruptTableException e) {
            if (isOpen()) {
                throw e;
            }
            return new StagingArea.Staged(area.pin(), area.nothing());
        }
    }

    /** Asks the version that the session knows, which costs no request, unless cleanup has removed that one. */
    private <T> T onKnownVersion(Function<Content, T> question) {
        try {
            return question.apply(table.content(table.log().known()));
        } catch (CorruptTableException e) {
            return question.apply(table.latest());
        }
    }

    /** A version that cleanup removed before it could be pinned leaves the job covering every row. */
    private @Nullable RootContent scope(RootId id) {
        RootContent scope = lastScope;
        if (scope == null || scope.root().version() != id.version()) {
            scope = table.storage().findRoot(id).map(table::content).orElse(null);
            lastScope = scope;
        }
        return scope;
    }

    @Override
    public void stage(Collection<JobResult> results) {
        if (results.isEmpty() || onKnownVersion(job::hasFinishedIn)) {
            return;
        }
        ValueComparison comparison = new ValueComparison(table, job);
        stage(receipt -> {
            for (JobResult handle : results) {
                ValueTask.Result result = Handles.unwrap(handle, ValueTask.Result.class);
                if (!result.jobId().equals(job.id())) {
                    throw new InvalidInputException("The result for fragment %d belongs to another job than this %s."
                            .formatted(result.fragmentId(), job.title()));
                }
                StagingArea.add(
                        receipt, result.fragmentId(), List.of(comparison.of(result.fragmentId(), result.file())));
            }
        });
    }

    void stageFailures(TaskToken task, List<RowFailure> failures) {
        Map<RowError, RoaringBitmap> byError = new LinkedHashMap<>();
        failures.forEach(failure -> byError.computeIfAbsent(
                        new RowError(failure.type(), failure.message()), any -> new RoaringBitmap())
                .add(task.rows().select((int) failure.row())));
        Supplier<ObjectId> ids = table.storage()
                .ids(job.id().owner(), job.notBeforeMillis(table.log().known().header()));
        List<StagedItem> items = new ArrayList<>();
        byError.forEach((error, rows) ->
                items.add(new StagedFailure(table.storage().store(rows, ids), error, task.readStamps())));
        stage(receipt -> StagingArea.add(receipt, task.fragmentId(), items));
    }

    private void stage(Consumer<TreeWriter<List<StagedItem>>> fill) {
        Header header = table.log().known().header();
        TreeWriter<List<StagedItem>> receipt =
                area.writer(area.nothing(), header.config(), header.retention().cutoffMillis());
        fill.accept(receipt);
        table.committer().upgrade();
        area.stage(receipt.tree(), header);
    }

    @Override
    public long run(BatchFunction function, RunOptions options) {
        BackfillPolicy policy = new BackfillPolicy(this, BackfillOptions.defaults());
        return new JobRunner(this, policy, function, options).stagePending();
    }

    @Override
    public BackfillRun backfill(BackfillOptions options) {
        return backfill(options, false);
    }

    BackfillRun backfill(BackfillOptions options, boolean coversLatest) {
        if (options.recordsErrors() && !job.defines()) {
            throw new InvalidInputException(
                    "The %s is a one-off, which leaves no definition, so it has nowhere to record errors. Write a new column."
                            .formatted(job.title()));
        }
        if (!options.givenValues() && !coversLatest) {
            refresh();
        }
        return new BackfillPolicy(this, options);
    }

    @Override
    public RemoteJob remote() {
        return new RemoteTasks(this);
    }

    @Override
    public Progress progress() {
        JobState state = load(true);
        RootContent latest = table.latest();
        if (job.hasFinishedIn(latest)) {
            RootContent scope = state.in(latest).scope();
            return new Progress(
                    (scope == null ? latest : scope)
                            .root()
                            .state()
                            .fragments()
                            .totals()
                            .rows(),
                    0,
                    0);
        }
        return ProgressCount.of(latest, state);
    }

    /** The rows of a version in which its function would have to wait. */
    long waitingRows(RootContent content) {
        return job.defines()
                ? new StatusReader(content, table.reader())
                        .waitingRows(JobColumns.in(content, job).inputs())
                : 0;
    }

    @Override
    public Activity activity() {
        return area.activity();
    }

    @Override
    public boolean isOpen() {
        return job.isOpenIn(table.latest());
    }

    @Override
    public Commit abort() {
        return table.committer()
                .commit(Change.of(Operation.ABORT, job.name(), draft -> {
                    JobRecord record = job.recordIn(draft);
                    if (job.isOpenIn(draft)) {
                        draft.setJob(job.key(), record.withStatus(JobRecord.Status.ABORTED));
                    } else if (record.status() == JobRecord.Status.FINISHED) {
                        throw new InvalidInputException("Cannot abort %s: it has finished.".formatted(job.title()));
                    }
                    return Effect.NONE;
                }))
                .toCommit();
    }

    void checkOpen(Content content) {
        if (job.hasFinishedIn(content)) {
            throw new InvalidInputException(
                    "The %s has finished. Begin it again to compute more.".formatted(job.title()));
        }
    }

    @Override
    public String toString() {
        return job.title();
    }
}
