package dev.sarissa.internal.maintenance.cleanup;

import static java.util.Objects.requireNonNull;

import dev.sarissa.CleanupReport;
import dev.sarissa.Compaction;
import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.Holder;
import dev.sarissa.NotFoundException;
import dev.sarissa.PurgeOptions;
import dev.sarissa.PurgeReport;
import dev.sarissa.SarissaException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Expiry;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.computed.CellStates;
import dev.sarissa.internal.computed.ColumnCells;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.State;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.spi.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Erases what the latest version no longer shows. It rewrites the {@linkplain DeadBytes files} that hold any, removes the {@link
 * Residue} from the metadata, cleans up, and names what has kept anything from that. Each step is an ordinary commit, so it is safe
 * beside any writer, and a purge that is killed can be run again.
 */
public final class Purge {
    /** A rewrite leaves copies of live values behind in files that other fragments share, and may lose a race. Further rounds take those. */
    private static final int ROUNDS_MAX = 4;

    private final TableContext table;
    private final TableStorage storage;
    private final Function<String, ObjectStore> stores;
    private final Consumer<Compaction> runner;

    public Purge(TableContext table, Function<String, ObjectStore> stores, Consumer<Compaction> runner) {
        this.table = table;
        this.stores = stores;
        this.runner = runner;
        storage = table.storage();
    }

    public PurgeReport run(PurgeOptions options) {
        RootContent first = table.latest();
        table.committer().checkWritable(first.root());
        return options.dryRun() ? reading(first, () -> foresee(first, options)) : erase(first, options);
    }

    private <T> T reading(RootContent version, Supplier<T> work) {
        try {
            return work.get();
        } catch (CorruptTableException e) {
            if (Expiry.ofVersion(version.root().version()).explains(e, table.log())) {
                throw new ConflictException(
                        "A cleanup has expired a version that the purge was reading. Run it again.");
            }
            throw e;
        }
    }

    /**
     * What the steps before the cleanup have done.
     *
     * @param startMillis when the purge began
     * @param found what there was to erase
     * @param left what is dirty after them, since others have written meanwhile
     * @param cleanVersion no version from this one on holds anything that was erased before the purge began
     */
    private record Rewriting(
            long startMillis, DeadBytes found, DeadBytes left, long files, long bytes, long cleanVersion) {}

    private PurgeReport erase(RootContent first, PurgeOptions options) {
        Rewriting done = reading(first, () -> rewrite(first));
        table.log().removeOfferedChanges();
        // Cleanup spares what was made in the very millisecond of its cutoff.
        table.environment().sleep(2);
        boolean bucketMayHold = bucketMayHold(done);
        // The cleanup's own commits may write nodes and then replace them. They come from a clean version, and do not
        // count.
        IdSet earlier = new IdSet();
        try (Stream<ObjectId> objects = objects()) {
            objects.forEach(earlier::add);
        }
        CleanupReport cleanup = new Cleanup(table, false).run(options.olderThan());
        Retained retained = Retained.find(table);
        List<Holder> holders = whileKept(retained, () -> holders(retained, done, earlier::contains));
        if (bucketMayHold) {
            BucketVersions.ofTable(storage.store()).ifPresent(holders::add);
        }
        return new PurgeReport(
                retained.latest().root().version(), done.files(), done.bytes(), cleanup.bytesFreed(), holders);
    }

    /**
     * Is asked before the cleanup, which always deletes some metadata, and so would never let a purge be complete. If nothing holds an
     * erased value by now, then neither can what that deletes. The bucket is listed last, in case another cleanup moves a value there.
     */
    private boolean bucketMayHold(Rewriting done) {
        if (!storage.store().keepsOldVersions()) {
            return false;
        }
        Retained retained = Retained.find(table);
        return !whileKept(retained, () -> holders(retained, done, id -> true)).isEmpty()
                || BucketVersions.ofTable(storage.store()).isPresent();
    }

    private <T> T whileKept(Retained retained, Supplier<T> report) {
        try {
            return report.get();
        } catch (CorruptTableException | NotFoundException e) {
            if (retained.mayHaveLostFiles(Retained.find(table))) {
                throw new ConflictException(
                        "A cleanup has removed versions while the purge looked for what they hold. Run it again.");
            }
            throw e;
        }
    }

    private Rewriting rewrite(RootContent first) {
        long startMillis =
                Math.max(table.environment().nowMillis(), first.root().timeMillis());
        DeadBytes found = new DeadBytes(table, first);
        if (!first.header().withImports(found.imported()).equals(first.header())) {
            // Format 1 did not note them, and once their files are rewritten nothing else would.
            table.committer().commit(Change.of(Operation.PURGE, "", draft -> {
                draft.setHeader(draft.header().withImports(found.imported()));
                return Effect.NONE;
            }));
        }
        DeadBytes left = found;
        long files = 0;
        long bytes = 0;
        for (int round = 0; round < ROUNDS_MAX && !left.isEmpty(); round++) {
            files += left.files();
            bytes += left.bytes();
            runner.accept(left.rewriting());
            left = new DeadBytes(table, table.latest());
        }
        RootContent rewritten = table.latest();
        Residue residue = new Residue(rewritten);
        return new Rewriting(
                startMillis,
                found,
                left,
                files,
                bytes,
                residue.exists() ? residue.remove(table) : rewritten.root().version());
    }

    private List<Holder> holders(Retained retained, Rewriting done, Predicate<ObjectId> objects) {
        IdSet needed = cleanIds(retained, done);
        return holders(
                retained,
                done.cleanVersion(),
                retained.latest().root().state(),
                needed::contains,
                done.left(),
                id -> false,
                objects);
    }

    /**
     * The ids of all that the clean versions reach, after a check that they are clean. A restore beside the purge may have brought
     * back a tagged version's files, and a write that began before a row was deleted may have landed with a value for it. The purge
     * has not judged such files. Those that were written after it began are left to the next one.
     */
    private IdSet cleanIds(Retained retained, Rewriting done) {
        if (retained.latest().header().epoch() != done.found().epoch()) {
            throw new ConflictException("The table was restored or overwritten after this purge began. Run it again.");
        }
        AtomicReference<@Nullable DeadBytes> latest = new AtomicReference<>();
        LongStream clean = retained.unexpired().filter(version -> version >= done.cleanVersion());
        return Reachability.ids(retained, clean, file -> {
            ObjectId id = file.id();
            boolean isLate = !done.found().has(id) && id.millis() <= done.startMillis();
            if (isLate && latest.get() == null) {
                latest.set(new DeadBytes(table, retained.latest()));
            }
            if (done.found().isDirty(id)
                    || (isLate && !requireNonNull(latest.get()).isClean(id))) {
                throw new ConflictException(
                        "Other changes have kept the purge from replacing %s, or have brought it back. Run it again."
                                .formatted(file.path()));
            }
        });
    }

    /** If anything is to be rewritten, the latest version will be replaced, and is then as young as can be. */
    private PurgeReport foresee(RootContent first, PurgeOptions options) {
        DeadBytes found = new DeadBytes(table, first);
        CleanupReport cleanup = new Cleanup(table, true).run(options.olderThan());
        long cleanVersion = first.root().version() + (found.isEmpty() && !new Residue(first).exists() ? 0 : 1);
        Retained retained = Retained.find(
                table,
                new JobCatalog(storage).all(),
                floor -> Math.max(floor, options.olderThan().isZero() ? cleanVersion : cleanup.oldestVersion()));
        return whileKept(retained, () -> foresee(first, options, found, cleanup, cleanVersion, retained));
    }

    private PurgeReport foresee(
            RootContent first,
            PurgeOptions options,
            DeadBytes found,
            CleanupReport cleanup,
            long cleanVersion,
            Retained retained) {
        IdSet shown = Reachability.ids(
                retained, LongStream.of(retained.latest().root().version()), file -> {});
        long cutoffMillis =
                table.environment().nowMillis() - Math.min(options.olderThan().toSeconds(), Integer.MAX_VALUE) * 1000;
        List<Holder> holders = holders(
                retained,
                cleanVersion,
                State.empty(first.header(), storage),
                id -> shown.contains(id) && !found.isDirty(id),
                found,
                id -> id.millis() <= cutoffMillis,
                id -> true);
        boolean frees = holders.stream().allMatch(holder -> holder.bytes() == 0);
        long freed = cleanup.bytesFreed() + (frees ? FileSweeper.dataBytes(storage, found::isDirty) : 0);
        ObjectStore store = storage.store();
        if (cleanVersion > first.root().version()
                ? store.keepsOldVersions()
                : bucketMayHold(new Rewriting(0, found, found, 0, 0, cleanVersion))) {
            holders.add(BucketVersions.ofTable(store).orElseGet(() -> BucketVersions.holder(store, 0)));
        }
        return new PurgeReport(first.root().version(), found.files(), found.bytes(), freed, holders);
    }

    /**
     * A file that only an earlier version has may be a mere copy, which a compaction replaced. Telling would take reading it, so it counts.
     *
     * @param swept the files that a cleanup has yet to delete, unless something keeps them
     * @param objects the metadata objects that count if no version has them
     */
    private List<Holder> holders(
            Retained retained,
            long cleanVersion,
            State base,
            Predicate<ObjectId> needed,
            DeadBytes dead,
            Predicate<ObjectId> swept,
            Predicate<ObjectId> objects) {
        List<Holder> holders = new ArrayList<>(new Holders(table, retained, base, needed)
                .below(cleanVersion, version -> new Residue(version).exists()));
        LongSummaryStatistics youngFiles = new LongSummaryStatistics();
        IdSet young = Reachability.ids(retained, LongStream.range(retained.floor(), cleanVersion), file -> {
            if (!needed.test(file.id())) {
                youngFiles.accept(Holders.ownBytes(file));
            }
        });
        if (youngFiles.getCount() > 0 || haveResidue(retained.floor(), cleanVersion)) {
            holders.add(
                    0,
                    new Holder(
                            Holder.Kind.VERSIONS,
                            "",
                            youngFiles.getSum(),
                            "Versions %d to %d are too young to expire. Purge again when they are older, or give a shorter age."
                                    .formatted(retained.floor(), cleanVersion - 1)));
        }
        IdSet kept = Reachability.ids(retained, retained.keptVersions(), file -> {});
        Set<Integer> owners = retained.openOwners();
        Predicate<ObjectId> stray = needed.or(young::contains)
                .or(kept::contains)
                .or(swept)
                .or(id -> owners.contains(id.owner()))
                .negate();
        long strayBytes = FileSweeper.dataBytes(storage, stray);
        if (strayBytes > 0 || hasObject(stray.and(objects).and(id -> id.owner() == ObjectId.NO_OWNER))) {
            holders.add(
                    new Holder(
                            Holder.Kind.UNCOMMITTED_FILES,
                            "",
                            strayBytes,
                            "Files of writes that failed, or that are still under way, are too young to delete. Purge again when they are older, or give a shorter age."));
        }
        sources(retained.latest().header(), dead).forEach(holders::add);
        retained.latest()
                .schema()
                .computedColumns()
                .forEach(column -> staleCells(retained.latest(), column).ifPresent(holders::add));
        return holders;
    }

    /** A commit that has failed leaves its nodes, with the bounds of values that may have been erased since. */
    private boolean hasObject(Predicate<ObjectId> test) {
        try (Stream<ObjectId> objects = objects()) {
            return objects.anyMatch(test);
        }
    }

    private Stream<ObjectId> objects() {
        return storage.store().list(storage.layout().objects()).flatMap(name -> ObjectId.parse(name).stream());
    }

    /** A predicate is in one root alone. Any other residue that begins after the first version came from a file that was dropped with it. */
    private boolean haveResidue(long first, long end) {
        return first < end
                && (new Residue(table.version(first)).exists()
                        || LongStream.range(first + 1, end)
                                .mapToObj(table.log()::read)
                                .anyMatch(Residue::hasPredicate));
    }

    private Stream<Holder> sources(Header header, DeadBytes dead) {
        return header.withImports(dead.imported()).tagged().getImportsList().stream()
                .filter(source -> dead.cleanImported(source.getDirectory()) < source.getFiles())
                .map(source -> source.getDirectory())
                .flatMap(directory -> hasFiles(directory)
                        ? Stream.of(source(directory, dead))
                        : BucketVersions.under(stores.apply(directory), "").stream());
    }

    private static Holder source(String directory, DeadBytes dead) {
        return new Holder(
                Holder.Kind.IMPORT,
                directory,
                0,
                "The table was imported from %s, and Sarissa never deletes those files. %s"
                        .formatted(
                                directory,
                                dead.cleanImported(directory) == 0
                                        ? "Once it is purged, the latest version needs none of them. Delete that dataset when you no longer need the earlier versions."
                                        : "The table still reads some of them, so copy it to a new table before you delete that dataset."));
    }

    /** A directory that cannot be reached may well have them. */
    private boolean hasFiles(String directory) {
        try (Stream<String> names = stores.apply(directory).list("")) {
            return names.findAny().isPresent();
        } catch (SarissaException unreachable) {
            return true;
        }
    }

    /** A cell of a replaced function counts too, marked or not: its inputs are no longer known, so a write to them leaves no sign. */
    private static Optional<Holder> staleCells(RootContent latest, Column column) {
        ColumnCells cells = new ColumnCells(latest, column.id(), column.definition());
        long stale = latest.fragmentsFrom(0)
                .map(entry -> cells.states(entry.key(), entry.value()))
                .mapToLong(CellStates::staleCount)
                .sum();
        return stale == 0
                ? Optional.empty()
                : Optional.of(new Holder(
                        Holder.Kind.STALE_CELLS,
                        column.name(),
                        0,
                        "The column '%s' has stale cells (%d), which may have been computed from overwritten values. Refresh it, or update those cells if its filter leaves them out, and purge again."
                                .formatted(column.name(), stale)));
    }
}
