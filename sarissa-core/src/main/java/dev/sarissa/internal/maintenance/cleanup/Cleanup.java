package dev.sarissa.internal.maintenance.cleanup;

import dev.sarissa.CleanupReport;
import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.Holder;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.job.GenerationFloor;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.job.StagingArea;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.Retention;
import dev.sarissa.internal.metadata.Root;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Deletes what nothing needs. It first commits a floor and a cutoff. From then on a commit can only add files that are
 * newer than the cutoff, that belong to an open job, or that a retained version already has, so finding and sweeping
 * the rest are safe beside any writer and any other cleanup, and can be killed at any point.
 */
public final class Cleanup {
    private static final int LOOKS_MAX = 5;
    private static final String OVERTAKEN = "Another cleanup has overtaken this one, and will finish its work.";

    private final TableContext table;
    private final TableStorage storage;
    private final Layout layout;
    private final JobCatalog catalog;
    private final boolean dryRun;
    private final FileSweeper sweeper;

    public Cleanup(TableContext table, boolean dryRun) {
        this.table = table;
        this.dryRun = dryRun;
        storage = table.storage();
        layout = storage.layout();
        catalog = new JobCatalog(storage);
        sweeper = new FileSweeper(storage, dryRun);
    }

    public CleanupReport run(Duration olderThan) {
        if (olderThan.isNegative()) {
            throw new InvalidInputException("The age for cleanup cannot be negative, but is " + olderThan + ".");
        }
        RootContent latest = table.latest();
        latest.root().features().checkWritable(storage.location());
        Retention retention = latest.root().retention();
        try {
            long now = storage.environment().nowMillis();
            long cutoffMillis = olderThan.compareTo(Duration.ofMillis(now)) > 0 ? 0 : now - olderThan.toMillis();
            // Whatever a clock has said, every version was committed before now.
            long floor = olderThan.isZero() && latest.root().isAheadOf(now)
                    ? latest.root().version()
                    : table.log()
                            .asOf(latest.root(), cutoffMillis, now)
                            .map(Root::version)
                            .orElse(0L);
            Retention wanted = latest.header().withCleanup(floor, cutoffMillis).retention();
            Set<Long> forgettable = GenerationFloor.forgettable(latest, catalog.all(), wanted.cutoffMillis());
            if (dryRun) {
                return collect(wanted, forgettable, LOOKS_MAX);
            }
            retention = expire(floor, cutoffMillis, !forgettable.isEmpty());
            GenerationFloor.settle(table, table.content(table.log().known()));
            return collect(retention, Set.of(), LOOKS_MAX);
        } catch (CorruptTableException e) {
            if (Expiry.since(retention).explains(e, table.log())) {
                throw new ConflictException(OVERTAKEN);
            }
            throw e;
        }
    }

    /** Returns the retention after the commit. If another cleanup has followed at once, its own serves as well. */
    private Retention expire(long floor, long cutoffMillis, boolean forgetsJobs) {
        table.committer()
                .commit(Change.of(Operation.CLEANUP, "versions before " + Instant.ofEpochMilli(cutoffMillis), draft -> {
                    Header header = draft.header().withCleanup(floor, cutoffMillis);
                    draft.setHeader(forgetsJobs ? GenerationFloor.announce(header) : header);
                    return Effect.NONE;
                }));
        Retention retention = table.log().known().retention();
        table.log().markFloor(retention.floor());
        return retention;
    }

    /** A dry run forgets no job, so it is told the keys of those that a real one would. */
    private CleanupReport collect(Retention retention, Set<Long> asIfForgotten, int looksLeft) {
        // These are listed before the definitions. Otherwise a job could begin and stage in between, and its directory
        // would seem to belong to no job.
        List<String> stagingDirectories = storage.objects().names(layout.staging());
        Retained retained = Retained.find(table, catalog.all(), latestFloor -> retention.floor());
        IdSet unexpired = Reachability.ids(retained, retained.unexpired(), file -> {});
        IdSet held;
        List<Holder> holders;
        try {
            held = Reachability.ids(retained, retained.keptVersions(), file -> {});
            holders = new Holders(
                            table, retained, table.log().read(retained.floor()).state(), unexpired::contains)
                    .below(retained.floor(), version -> true);
        } catch (CorruptTableException e) {
            // A tag or a job may have let its version go meanwhile, and a cleanup that committed before this one has
            // then swept it.
            if (!retained.mayHaveLostFiles(Retained.find(table))) {
                throw e;
            } else if (looksLeft == 1) {
                throw new ConflictException(OVERTAKEN);
            }
            return collect(retention, asIfForgotten, looksLeft - 1);
        }
        Set<Long> kept = Set.copyOf(retained.kept());
        sweeper.delete(table.log()
                .storedBelow(retention.floor())
                .filter(version -> !kept.contains(version))
                .mapToObj(layout::root));
        long versionsRemoved = sweeper.files();
        Set<Integer> openOwners = retained.openOwners();
        Predicate<ObjectId> unwanted = id -> id.millis() < retention.cutoffMillis()
                && !unexpired.contains(id)
                && !held.contains(id)
                && !openOwners.contains(id.owner());
        Set<ObjectId> open = retained.openJobIds();
        stagingDirectories.stream()
                .flatMap(Layout::id)
                .filter(id -> !open.contains(id))
                .forEach(id -> sweeper.sweep(StagingArea.directory(layout, id), name -> true));
        sweeper.delete(retained.endedJobs().stream()
                .filter(job -> job.isForgottenIn(retained.latest()) || asIfForgotten.contains(job.key()))
                .map(catalog::path));
        sweeper.sweep(
                layout.objects(), name -> ObjectId.parse(name).filter(unwanted).isPresent());
        sweeper.sweepData(unwanted);
        sweepAbandonedTables(retention.cutoffMillis());
        if (!dryRun) {
            new EntrySweeper(table, retained).run();
            // A file that would be kept once it is whole is kept while it is written, however long that takes.
            Predicate<String> needed =
                    path -> DataFile.idOf(path).filter(unwanted.negate()).isPresent();
            storage.store().tidy(Layout.DIRECTORY, retention.cutoffMillis(), needed);
            storage.store().tidy(DataFile.DIRECTORY, retention.cutoffMillis(), needed);
        }
        return new CleanupReport(retention.floor(), versionsRemoved, sweeper.files(), sweeper.bytes(), holders);
    }

    /** A creation that failed, or a writer of a dropped table, leaves metadata under another table id. */
    private void sweepAbandonedTables(long cutoffMillis) {
        Layout.tableIds(storage.store()).stream()
                .filter(id -> !id.equals(layout.tableId()) && id.millis() < cutoffMillis)
                .forEach(id -> sweeper.sweepTree(new Layout(id).directory()));
    }
}
