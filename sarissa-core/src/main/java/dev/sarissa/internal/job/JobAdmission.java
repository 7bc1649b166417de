package dev.sarissa.internal.job;

import dev.sarissa.ConflictException;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.work.BackfillOptions;
import dev.sarissa.work.BackfillReport;
import dev.sarissa.work.BackfillStart;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** Gets a request its job: the open one of its name, or a new one for which it claims that name. */
final class JobAdmission {
    private static final int CLAIMS_MAX = 20;

    private final JobRequest request;
    private final TableContext table;
    private final JobCatalog catalog;

    /** The last look at the table, and the definitions of the name that were listed after it. */
    private RootContent latest;

    private List<JobDefinition> earlier;

    /** Whether the job was made here, on the rows of this call's own look. */
    private boolean isNew;

    JobAdmission(JobRequest request) {
        this.request = request;
        table = request.table;
        catalog = new JobCatalog(table.storage());
        latest = table.latest();
        earlier = catalog.named(request.name);
    }

    BackfillStart start(BackfillOptions options) {
        Optional<BackfillReport> report = options.publishes() ? upToDate() : Optional.empty();
        if (report.isPresent()) {
            return new BackfillStart.UpToDate(report.get());
        }
        TableJob job = begin();
        return new BackfillStart.Running(job, job.backfill(options, isNew && request.start == null));
    }

    TableJob begin() {
        JobDefinition seen = null;
        boolean hasClaimed = false;
        for (int claims = 0; claims < CLAIMS_MAX; claims++) {
            RootContent settled = GenerationFloor.settle(table, claims == 0 ? latest : table.latest());
            if (claims > 0 || !settled.root().id().equals(latest.root().id())) {
                earlier = catalog.named(request.name);
            }
            latest = settled;
            latest.root().features().checkWritable(table.storage().location());
            JobDefinition open = JobCatalog.firstOpen(earlier, latest).orElse(null);
            long generation = JobCatalog.nextGeneration(earlier, latest.header());
            if (open == null) {
                checkStart();
                JobDefinition job = new JobDefiner(request, latest).define(generation);
                if (claim(job)) {
                    seen = job;
                    RootContent after = GenerationFloor.settle(table, table.latest());
                    isNew = job.isOpenIn(after) && after.header().equals(latest.header());
                    if (isNew) {
                        return new TableJob(table, job, latest);
                    }
                }
                hasClaimed = true;
                continue;
            }
            // Only a root that was read after the definition shows that no cleanup has shut out a new job. Its
            // generation does not identify it: a delayed put can fill the place of one that cleanup has removed.
            boolean wasSeen = seen != null && seen.id().equals(open.id()) && seen.generation() == open.generation();
            if (!wasSeen && latest.job(open.key()) == null) {
                seen = open;
                continue;
            }
            JobMatch match = new JobMatch(request, open, latest);
            switch (match.verdict()) {
                case RESUME -> {
                    return resume(open, hasClaimed);
                }
                case AMEND -> claim(match.amended(generation));
                case REPLACE -> {
                    new JobDefiner(request, latest).define(generation); // What it refuses must not cost the open job.
                    new TableJob(table, open).abort();
                }
            }
        }
        throw new ConflictException("Jobs named '%s' keep ending or changing as this one begins. Use another name."
                .formatted(request.name));
    }

    private void checkStart() {
        RootContent start = request.start;
        if (start != null && start.root().version() < latest.root().retention().floor()) {
            throw new ConflictException(
                    "Job '%s' cannot begin on version %d, which cleanup has expired. Read a later one."
                            .formatted(request.name, start.root().version()));
        }
    }

    private boolean claim(JobDefinition job) {
        table.committer().upgrade();
        return catalog.claim(
                job, table.committer().coordination(), latest.root().coordinator());
    }

    private TableJob resume(JobDefinition open, boolean hasClaimed) {
        TableJob job = new TableJob(table, open);
        if (hasClaimed && latest.root().retention().floor() > open.start().version()) {
            // A cleanup expired the job's first version while the claim was on its way, and may not have seen the job.
            job.refresh(true);
        }
        return job;
    }

    /** Plans the job without storing it. */
    Optional<BackfillReport> upToDate() {
        if (!request.upstreams.isEmpty()
                || JobCatalog.firstOpen(earlier, latest).isPresent()) {
            return Optional.empty();
        }
        JobDefinition job = new JobDefiner(request, latest, latest).define(0);
        JobColumns columns = JobColumns.in(latest, job);
        JobOutputs outputs = new JobOutputs(latest, job, columns);
        if (columns.outputs().contains(JobDefinition.NEW)
                || (job.defines() && IntStream.range(0, job.outputCount()).anyMatch(outputs::changes))) {
            return Optional.empty();
        }
        TableJob planned = new TableJob(table, job);
        JobState state = new JobState(
                job, new StagingArea.Staged(job.firstPin(), planned.area().nothing()), latest, Map.of());
        return new Survey(table, latest, state).findsNothing()
                ? Optional.of(new BackfillReport(
                        0, 0, 0, 0, planned.waitingRows(latest), latest.root().version(), true))
                : Optional.empty();
    }
}
