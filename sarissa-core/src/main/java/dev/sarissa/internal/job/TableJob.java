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
import dev.sarissa.NotFoundException;
import dev.sarissa.RunOptions;
import dev.sarissa.Snapshot;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.RootId;
import dev.sarissa.internal.metadata.tree.TreeWriter;
import dev.sarissa.internal.scan.TableSnapshot;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.internal.write.CommittedReads;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillRun;
import dev.sarissa.work.RemoteJob;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** A handle on a job. */
public final class TableJob implements Job {
    private static final int PIN_ATTEMPTS_MAX = 20;

    private final TableContext table;
    private final JobDefinition job;
    private final StagingArea area;

    /** The table's count of cleanups when the definition was last seen. Only a cleanup removes one. */
    private volatile long seenAtCleanups;

    private volatile @Nullable RootContent lastScope;
    private volatile boolean hasStagers;

    /** The pinned version whose every task this handle has given out, or 0. */
    private volatile long handedOutScope;

    /** The definition must have been read after {@code root}. */
    TableJob(TableContext table, JobDefinition job, Root root) {
        this.table = table;
        this.job = job;
        area = new StagingArea(table.storage(), job);
        seenAtCleanups = root.retention().cleanups();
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
    public long pinnedVersion() {
        return area.pin().scope();
    }

    @Override
    public void refresh() {
        Pin pin = area.pin();
        RootContent latest = table.latest();
        checkOpen(latest);
        holdOpen(pinLatest(pin, latest, Pin::at).root().version());
        checkOpen(table.latest());
    }

    /**
     * Keeps a publish that read an earlier pin from finishing the job, which would drop the work on the added rows. Such
     * a publish leaves a mark and then looks at the pin, so one of the two sees the other. Only this race makes a commit.
     */
    private void holdOpen(long scope) {
        if (scope == job.start().version() || !area.mayFinishBelow(scope)) {
            return;
        }
        table.committer().commit(Change.of(Operation.REFRESH, job.name(), draft -> {
            JobRecord record = Objects.requireNonNullElse(
                    draft.job(job.key()), new JobRecord(job.name(), JobRecord.Status.OPEN, List.of(), 0, 0, 0));
            if (JobRecord.isOpen(record) && record.pinnedVersion() < scope && isDefined(draft.header())) {
                draft.setJob(
                        job.key(),
                        new JobRecord(job.name(), JobRecord.Status.OPEN, record.fieldIds(), record.epoch(), scope, 0));
            }
            return Effect.NONE;
        }));
    }

    /** A pin holds if the floor has not passed it once it is written: any later cleanup then lists it. */
    private RootContent pinLatest(Pin current, RootContent latest, Function<RootId, Pin> pinFor) {
        RootContent content = latest;
        for (int attempts = 0; attempts < PIN_ATTEMPTS_MAX; attempts++) {
            Pin wanted = pinFor.apply(content.root().id());
            if (wanted.equals(current)) {
                return content;
            }
            area.raisePin(current, wanted);
            RootContent after = table.latest();
            if (after.root().retention().floor() <= content.root().version()) {
                return content;
            }
            content = after;
        }
        throw new ConflictException(
                "Cleanup keeps expiring the version that %s pins. Give it a longer age.".formatted(job.title()));
    }

    @Override
    public Stream<JobTask> pending() {
        return pending(TaskPlanner::task);
    }

    <T> Stream<T> pending(BiFunction<TaskPlanner, TaskPlanner.Share, T> form) {
        JobState state = loadToWork();
        Pin pin = state.staged().pin();
        RootContent latest = table.latest();
        if (hasFinished(latest)) {
            return Stream.empty();
        }
        // Pinning can move on to a later version, in which the job may have ended.
        RootContent pinned = pinLatest(pin, latest, pin::withRead);
        if (hasFinished(pinned)) {
            return Stream.empty();
        }
        TaskPlanner planner = new TaskPlanner(table.address(), pinned, state);
        Iterator<TaskPlanner.Share> tasks = planner.shares().iterator();
        return Pull.stream(() -> {
            if (tasks.hasNext()) {
                return form.apply(planner, tasks.next());
            }
            handedOutScope = pin.scope();
            return null;
        });
    }

    @Override
    public Snapshot remaining() {
        JobState state = loadToWork();
        RootContent latest = table.latest();
        checkOpen(latest);
        return new TableSnapshot(table, new RemainingView(latest, new Resolver(latest, state)));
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
        JobState state = loadToWork();
        Pin pin = state.staged().pin();
        if (version > pin.read()) {
            area.raisePin(pin, pin.withRead(content.root().id()));
        }
        RootContent latest = table.latest();
        checkOpen(latest);
        if (version != pin.read()) {
            TableContext.checkRetained(
                    version, latest.header(), latest.root().state().tags());
        }
        table.committer().upgrade();
        hasStagers = true;
        return new AddressStager(table.address(), content, state);
    }

    /** Stagers read nothing, and so never fold receipts as other workers do. The handle that made them does it. */
    void foldStagersReceipts() {
        if (hasStagers) {
            area.loadAndFold(table.log().known().header());
        }
    }

    /** Read this before the root that it is judged against: a receipt that is gone by then has been published. */
    JobState load(boolean fold) {
        return load(fold ? area::loadAndFold : area::load, fold);
    }

    /** Loads the state from which work is given out. The refresh that moved the pin may have died halfway. */
    private JobState loadToWork() {
        JobState state = load(true);
        holdOpen(state.staged().pin().scope());
        return state;
    }

    /** An early announcement makes the next refresh a commit, so it is only for where requests are slow. */
    JobState loadToPublish() {
        long scope = handedOutScope;
        return scope != 0 && table.storage().store().isDistant()
                ? load(header -> area.loadToFinish(header, scope), false)
                : load(false);
    }

    private JobState load(Function<Header, StagingArea.Staged> loader, boolean foldUpstreams) {
        Root known = table.log().known();
        StagingArea.Staged staged = staged(loader, known.header());
        Map<Long, JobState> upstreams = new HashMap<>();
        JobCatalog catalog = new JobCatalog(table.storage());
        for (JobDefinition.UpstreamInput link : job.upstreamInputs()) {
            if (!upstreams.containsKey(link.jobKey())
                    && onKnownVersion(content -> JobRecord.isOpen(content.job(link.jobKey())))) {
                catalog.find(link.jobName(), link.generation(), link.jobId())
                        .ifPresent(upstream ->
                                upstreams.put(link.jobKey(), new TableJob(table, upstream, known).load(foldUpstreams)));
            }
            JobState upstreamWork = upstreams.get(link.jobKey());
            if (upstreamWork != null) {
                link.checkUpstream(upstreamWork.job().outputCount());
            }
        }
        return new JobState(job, staged, scope(staged.pin().scopeRoot()), upstreams);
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
    private boolean onKnownVersion(Predicate<Content> question) {
        try {
            return question.test(table.content(table.log().known()));
        } catch (CorruptTableException e) {
            return question.test(table.latest());
        }
    }

    /** A version that cleanup removed before it could be pinned leaves the job covering every row. */
    private @Nullable RootContent scope(RootId id) {
        RootContent scope = lastScope;
        if (scope == null || !scope.root().id().equals(id)) {
            scope = table.storage().findRoot(id).map(table::content).orElse(null);
            lastScope = scope;
        }
        return scope;
    }

    @Override
    public void stage(Collection<JobResult> results) {
        if (results.isEmpty() || onKnownVersion(this::hasFinished)) {
            return;
        }
        Header header = table.log().known().header();
        TreeWriter<List<StagedFile>> receipt =
                area.writer(area.nothing(), header.config(), header.retention().cutoffMillis());
        for (JobResult handle : results) {
            ValueTask.Result result = Handles.unwrap(handle, ValueTask.Result.class);
            if (!result.jobId().equals(job.id())) {
                throw new InvalidInputException("The result for fragment %d belongs to another job than this %s."
                        .formatted(result.fragmentId(), job.title()));
            }
            StagingArea.add(receipt, result.fragmentId(), List.of(result.file()));
        }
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
        if (!options.givenValues()) {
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
        if (hasFinished(latest)) {
            RootContent scope = state.scope();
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
        Resolver resolver = new Resolver(latest, state);
        return latest.fragmentsFrom(0)
                .map(entry -> {
                    FragmentWork work = resolver.resolve(entry.key(), entry.value());
                    long staged = work.staged().getCardinality();
                    long pending = work.pending().getCardinality();
                    return new Progress(work.scope().getCardinality() - staged - pending, staged, pending);
                })
                .reduce(
                        new Progress(0, 0, 0),
                        (a, b) -> new Progress(
                                a.doneRows() + b.doneRows(),
                                a.stagedRows() + b.stagedRows(),
                                a.pendingRows() + b.pendingRows()));
    }

    @Override
    public boolean isOpen() {
        return isOpenIn(table.latest());
    }

    /** A job has no record before its first publish, and none again once cleanup has removed it. */
    boolean isOpenIn(Content content) {
        return JobRecord.isOpen(content.job(job.key())) && isDefined(content.header());
    }

    @Override
    public Commit abort() {
        return table.committer()
                .commit(Change.of(Operation.ABORT, job.name(), draft -> {
                    JobRecord record = draft.job(job.key());
                    if (JobRecord.isOpen(record) && isDefined(draft.header())) {
                        List<Integer> fieldIds = record == null ? List.of() : record.fieldIds();
                        long epoch = record == null ? 0 : record.epoch();
                        draft.setJob(
                                job.key(), new JobRecord(job.name(), JobRecord.Status.ABORTED, fieldIds, epoch, 0, 0));
                    } else if (record != null && record.status() == JobRecord.Status.FINISHED) {
                        throw new InvalidInputException("Cannot abort %s: it has finished.".formatted(job.title()));
                    }
                    return Effect.NONE;
                }))
                .toCommit();
    }

    /** Cleanup deletes an ended job's definition before its record, so a job with neither is not taken for a new one. */
    private boolean isDefined(Header header) {
        long cleanups = header.retention().cleanups();
        if (cleanups > seenAtCleanups) {
            if (!new JobCatalog(table.storage()).holds(job)) {
                return false;
            }
            seenAtCleanups = cleanups;
        }
        return true;
    }

    void checkDefined(Header header) {
        if (!isDefined(header)) {
            throw new NotFoundException("The %s has ended, and cleanup has removed it.".formatted(job.title()));
        }
    }

    void checkOpen(Content content) {
        if (hasFinished(content)) {
            throw new InvalidInputException(
                    "The %s has finished. Begin it again to compute more.".formatted(job.title()));
        }
    }

    /** Refuses a job that was aborted. */
    boolean hasFinished(Content content) {
        JobRecord record = content.job(job.key());
        if (record == null) {
            checkDefined(content.header());
            return false;
        }
        return switch (record.status()) {
            case OPEN -> false;
            case FINISHED -> true;
            case ABORTED -> throw new ConflictException("The %s was aborted. Begin it again.".formatted(job.title()));
        };
    }

    @Override
    public String toString() {
        return job.title();
    }
}
