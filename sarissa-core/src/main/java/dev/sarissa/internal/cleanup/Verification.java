package dev.sarissa.internal.cleanup;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.VerifyReport;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.runtime.Parallel;
import dev.sarissa.internal.table.TableContext;
import dev.sarissa.internal.tree.Tree;
import dev.sarissa.internal.tree.TreeInspector;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Reads everything that is reachable, and reports what is missing or damaged. The table's cache must be cold. */
public final class Verification {
    private static final int PROBLEMS_MAX = 1000;
    private static final int FILES_AT_ONCE = 16;

    private final TableContext table;
    private final IdSet seen = new IdSet();
    private final Set<String> problems = new LinkedHashSet<>();
    private final List<DataFile> unchecked = new ArrayList<>();
    private long files;
    private long bytes;

    public Verification(TableContext table) {
        this.table = table;
    }

    public VerifyReport run() {
        long versions = 0;
        try {
            Retained retained = Retained.find(table, floor -> floor);
            Reachability reachability = new Reachability(table.storage(), new Checker());
            reachability.visitVersions(retained);
            retained.openJobs()
                    .forEach(job ->
                            reachability.visitStaged(job, retained.latest().header()));
            checkDataFiles();
            versions = retained.versions().count();
            if (!problems.isEmpty() && retained.mayHaveLostFiles(Retained.find(table, floor -> floor))) {
                throw new ConflictException("A cleanup removed versions while they were verified. Verify again.");
            }
        } catch (CorruptTableException e) {
            report(e);
        }
        return new VerifyReport(versions, files, bytes, List.copyOf(problems));
    }

    private void checkDataFiles() {
        Parallel.forEach(
                table.environment().executor(),
                unchecked,
                file -> check(() -> table.files().verify(file)));
        unchecked.clear();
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
