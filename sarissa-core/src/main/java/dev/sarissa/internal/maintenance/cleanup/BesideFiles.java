package dev.sarissa.internal.maintenance.cleanup;

import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.model.DataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Finds the data files that some retained version reads by the block checksums beside them. */
public final class BesideFiles implements Reachability.Visitor {
    private static final int BATCH_FILES = 10_000;

    private final Predicate<List<DataFile>> action;
    private final IdSet seen = new IdSet();
    private final List<DataFile> batch = new ArrayList<>();
    private boolean allWhole = true;

    private BesideFiles(Predicate<List<DataFile>> action) {
        this.action = action;
    }

    /**
     * Gives each file once, in batches.
     *
     * @param action tells whether it found the files there and whole, which they need not be after a cleanup
     */
    public static void visit(TableContext table, Predicate<List<DataFile>> action) {
        Retained retained = Retained.find(table);
        BesideFiles files = new BesideFiles(action);
        try {
            new Reachability(table.storage(), files).visitVersions(retained, retained.versions());
        } catch (CorruptTableException e) {
            checkStillRetained(table, retained);
            throw e;
        }
        files.flush();
        if (!files.allWhole) {
            checkStillRetained(table, retained);
        }
    }

    private static void checkStillRetained(TableContext table, Retained retained) {
        if (retained.mayHaveLostFiles(Retained.find(table))) {
            throw new ConflictException("A cleanup removed versions while they were repaired. Run this again.");
        }
    }

    private void flush() {
        List<DataFile> files = List.copyOf(batch);
        batch.clear();
        if (!files.isEmpty()) {
            allWhole &= action.test(files);
        }
    }

    @Override
    public void dataFile(DataFile file) {
        if (file.blocks() == DataFile.Blocks.BESIDE && seen.add(file.id())) {
            batch.add(file);
        }
        if (batch.size() == BATCH_FILES) {
            flush();
        }
    }
}
