package dev.sarissa.internal.maintenance.cleanup;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.VerifyReport;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.job.JobCatalog;
import dev.sarissa.internal.job.JobDefinition;
import dev.sarissa.internal.job.StagingArea;
import dev.sarissa.internal.metadata.Identity;
import dev.sarissa.internal.metadata.JobRecord;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.tree.Tree;
import dev.sarissa.internal.metadata.tree.TreeInspector;
import dev.sarissa.internal.storage.object.MetadataStore;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.object.ObjectKind;
import dev.sarissa.internal.storage.runtime.Parallel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Reads everything that is reachable, and reports what is missing or damaged. The table's cache must be cold. */
public final class Verification {
    private static final int PROBLEMS_MAX = 1000;
    private static final int FILES_AT_ONCE = 16;
    private static final Pattern MARKER = Pattern.compile("created|(floor|turn|pin|finishing)(-\\d+)+");

    private final TableContext table;
    private final IdSet seen = new IdSet();

    /** The files that were checked against the block checksums beside them, which only some entries may mention. */
    private final IdSet checkedBeside = new IdSet();

    private final Set<String> problems = new LinkedHashSet<>();
    private final List<DataFile> unchecked = new ArrayList<>();
    private long files;
    private long bytes;

    public Verification(TableContext table) {
        this.table = table;
    }

    public VerifyReport run() {
        long versions = 0;
        check(this::checkIdentity);
        checkMarkers(table.storage().layout().markers());
        try {
            Retained retained = retained();
            Reachability reachability = new Reachability(table.storage(), new Checker());
            reachability.visitVersions(retained, retained.versions());
            for (JobDefinition job : retained.openJobs()) {
                checkMarkers(StagingArea.directory(table.storage().layout(), job.id()));
                reachability.visitStaged(job, retained.latest().header());
            }
            check(() -> checkFloorMarker(retained.floor()));
            check(() -> checkDefinitions(retained));
            checkDataFiles();
            versions = retained.versions().count();
            if (!problems.isEmpty() && retained.mayHaveLostFiles(retained())) {
                throw new ConflictException("A cleanup removed versions while they were verified. Verify again.");
            }
        } catch (CorruptTableException e) {
            report(e);
        }
        return new VerifyReport(versions, files, bytes, List.copyOf(problems));
    }

    private Retained retained() {
        return Retained.find(table, new JobCatalog(table.storage()).all(this::report), floor -> floor);
    }

    /** A table that has been dropped is not damaged, and the next step says that it is gone. */
    private void checkIdentity() {
        TableStorage storage = table.storage();
        if (Identity.read(storage.store()).isEmpty()
                && storage.store().size(storage.layout().created()).isPresent()) {
            throw new CorruptTableException("The table at %s lacks its file %s. Restore that from a backup."
                    .formatted(storage.location(), Layout.IDENTITY));
        }
    }

    /** Only the names of markers are ever used, but damage to one is a warning about its disk. */
    private void checkMarkers(String directory) {
        MetadataStore objects = table.storage().objects();
        objects.names(directory).stream()
                .filter(MARKER.asMatchPredicate())
                .forEach(name -> check(() -> objects.find(directory + "/" + name, ObjectKind.MARKER, payload -> name)));
    }

    /** Cleanup writes its floor's marker before it deletes a root. Without it, a stalled writer could lose a commit. */
    private void checkFloorMarker(long floor) {
        TableStorage storage = table.storage();
        long marked = table.log().markedFloor();
        if (marked < floor
                && LongStream.of(marked, floor - 1)
                        .anyMatch(version -> storage.store()
                                .size(storage.layout().root(version))
                                .isEmpty())
                && table.log().markedFloor() == marked) {
            throw new CorruptTableException("The marker %s/%s/floor-%d is missing. A cleanup writes it again."
                    .formatted(storage.location(), storage.layout().markers(), floor));
        }
    }

    /** A job that has published has a record. It may have begun, or ended, since the definitions were listed. */
    private void checkDefinitions(Retained retained) {
        JobCatalog catalog = new JobCatalog(table.storage());
        Set<Long> listed = retained.openJobs().stream().map(JobDefinition::key).collect(Collectors.toSet());
        retained.latest()
                .root()
                .state()
                .jobs()
                .scan()
                .filter(job -> JobRecord.isOpen(job.value()) && !listed.contains(job.key()))
                .filter(job -> catalog.named(job.value().name()).stream().noneMatch(found -> found.key() == job.key()))
                .filter(job -> job.value().equals(table.latest().job(job.key())))
                .forEach(job -> report(new CorruptTableException(
                        "The definition of the open job '%s' is missing from %s/%s/. Restore it before a cleanup deletes what the job has staged."
                                .formatted(
                                        job.value().name(),
                                        table.storage().location(),
                                        catalog.directory(job.value().name())))));
    }

    private void checkDataFiles() {
        Parallel.forEach(table.environment().executor(), unchecked, file -> check(() -> checkDataFile(file)));
        unchecked.clear();
    }

    /** Versions are visited in order, so a file is met first without the checksums that it got later. It is read once. */
    private void checkDataFile(DataFile file) {
        if (file.blocks() != DataFile.Blocks.BESIDE
                && !(file.lacksBlockChecksums() && table.files().hasChecksumsBeside(file))) {
            table.files().verify(file);
        } else if (isFirstBeside(file)) {
            table.files().verify(file.withBlocks(DataFile.Blocks.BESIDE));
        }
    }

    private synchronized boolean isFirstBeside(DataFile file) {
        return checkedBeside.add(file.id());
    }

    private void check(Runnable read) {
        try {
            read.run();
        } catch (CorruptTableException e) {
            report(e);
        }
    }

    private synchronized void report(CorruptTableException damage) {
        if (problems.size() < PROBLEMS_MAX) {
            problems.add(String.valueOf(damage.getMessage()));
        }
    }

    private boolean isNew(ObjectId id) {
        boolean added = seen.add(id);
        files += added ? 1 : 0;
        return added;
    }

    private final class Checker implements Reachability.Visitor {
        @Override
        public void tree(Tree<?> tree) {
            TreeInspector.check(tree, Verification.this::isNew, Verification.this::report);
        }

        @Override
        public void object(ObjectId id, Runnable read) {
            if (isNew(id)) {
                check(read);
            }
        }

        @Override
        public void dataFile(DataFile file) {
            if (isNew(file.id())) {
                bytes += file.bytes();
                unchecked.add(file);
            } else if (file.blocks() == DataFile.Blocks.BESIDE) {
                unchecked.add(file);
            }
            if (unchecked.size() == FILES_AT_ONCE) {
                checkDataFiles();
            }
        }

        @Override
        public void damaged(CorruptTableException damage) {
            report(damage);
        }
    }
}
