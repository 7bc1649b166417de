package dev.sarissa.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.file.BoundsCollector;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.IndexFile;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.internal.write.sink.FunctionBatches;
import dev.sarissa.internal.write.sink.JoiningWriter;
import dev.sarissa.types.Batches;
import dev.sarissa.types.ColumnMatcher;
import dev.sarissa.types.PlainTypes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes new values of some columns in existing rows, for updates, edits and jobs. The values come in runs, each for
 * ascending rows of one fragment, and each run gives one {@link WrittenCells}. Short runs share a file, since a file of
 * a few rows costs as much to write as one of thousands.
 *
 * <p>It is for one thread. After a failure it can only be closed, unless the run is {@linkplain #abandon abandoned}.
 */
public final class CellWriter implements AutoCloseable {
    /** Finishing a file mostly waits for the store. */
    private static final int FILES_FINISHING_MAX = 8;

    private final TableContext table;
    private final List<Column> columns;
    private final List<Field> fields;
    private final Supplier<ObjectId> ids;
    private final Sharing sharing;
    private final Deque<CompletableFuture<List<WrittenCells>>> finishing = new ArrayDeque<>();
    private final List<WrittenCells> finished = new ArrayList<>();
    private @Nullable OpenFile open;
    private long addressedRows;

    /** How large a file may grow by taking further runs. A run is never cut. */
    public enum Sharing {
        /** For cells that lie over others until a compaction folds them in. */
        UPDATES(1 << 20, 1L << 30),
        /** For whole columns, whose files last. A file of one zone needs no index. */
        COLUMNS(IndexFile.ZONE_ROWS, 256 << 10);

        private final int rowsMax;
        private final long bytesMax;

        Sharing(int rowsMax, long bytesMax) {
            this.rowsMax = rowsMax;
            this.bytesMax = bytesMax;
        }
    }

    /** Some rows of a fragment, by their offsets in one version of the table. */
    public record Run(long version, long fragmentId, RoaringBitmap rows) {}

    public CellWriter(TableContext table, List<Column> columns, Supplier<ObjectId> ids, Sharing sharing) {
        this.table = table;
        this.columns = columns;
        this.ids = ids;
        this.sharing = sharing;
        fields = columns.stream().map(Column::field).toList();
    }

    /** Says which rows the next values are for. */
    public void begin(Run run) {
        if (open != null && !open.admits(run)) {
            if (finishing.size() == FILES_FINISHING_MAX) {
                finished.addAll(Parallel.join(finishing.remove()));
            }
            finishing.add(CompletableFuture.supplyAsync(
                    open::finish, table.environment().executor()));
            open = null;
        }
        if (open == null) {
            open = new OpenFile(run.version());
        }
        open.begin(run);
    }

    /** Writes what a function makes of the inputs of the run's next rows. */
    public void compute(VectorSchemaRoot inputs, FunctionBatches function) {
        FileRun run = requireNonNull(open).last();
        function.apply(inputs, run.fragmentId, run.written, table.files().allocator(), this::write);
    }

    /** Writes values, which must have the columns' own types, for the run's next rows. */
    public void write(VectorSchemaRoot values) {
        requireNonNull(open).write(values, 0, values.getRowCount());
    }

    /** Leaves the run's next rows without values. */
    public void skip(int count) {
        FileRun run = requireNonNull(open).last();
        run.rows.andNot(Ranks.select(run.rows, RoaringBitmap.bitmapOfRange(run.written, (long) run.written + count)));
    }

    /** Ends the run after the rows that have values, and tells whether there are any. If not, it is abandoned. */
    public boolean endRun() {
        FileRun run = requireNonNull(open).last();
        if (run.written == 0) {
            abandon();
            return false;
        }
        skip(run.rows.getCardinality() - run.written);
        return true;
    }

    /** Gives up the run that was begun last. If its file has failed, the other runs in that file are lost with it. */
    public void abandon() {
        OpenFile file = requireNonNull(open);
        file.runs.remove(file.runs.size() - 1);
        if (file.runs.isEmpty() || !file.writer.isOpen()) {
            file.writer.close();
            open = null;
        }
    }

    /** Writes one value for each row of the runs, in turn. The batches need not end where runs do. */
    public void copy(List<Run> runs, ArrowReader values) {
        deal(runs, values).checkComplete();
    }

    /** Writes values for as many of a run's rows as there are. */
    public void copyFirstRows(Run run, ArrowReader values) {
        Copy copy = deal(List.of(run), values);
        if (copy.given > copy.wanted) {
            copy.checkComplete();
        } else if (copy.given > 0) {
            endRun();
        }
    }

    private Copy deal(List<Run> runs, ArrowReader values) {
        ColumnMatcher matcher = ColumnMatcher.all(Batches.schema(values), values, fields);
        Copy copy = new Copy(runs);
        Batches.forEach(
                values,
                batch -> matcher.arrange(batch, copy.given, table.files().allocator(), copy::write));
        return copy;
    }

    /** Deals the rows of one stream out to runs. */
    private final class Copy {
        private final List<Run> runs;
        private final long wanted;
        private long given;
        private int next;
        private int leftInRun;

        Copy(List<Run> runs) {
            this.runs = runs;
            wanted = runs.stream().mapToLong(run -> run.rows().getCardinality()).sum();
        }

        void write(VectorSchemaRoot values) {
            given += values.getRowCount();
            for (int start = 0; given <= wanted && start < values.getRowCount(); ) {
                if (leftInRun == 0) {
                    begin(runs.get(next));
                    leftInRun = runs.get(next++).rows().getCardinality();
                }
                int count = Math.min(leftInRun, values.getRowCount() - start);
                requireNonNull(open).write(values, start, count);
                start += count;
                leftInRun -= count;
            }
        }

        void checkComplete() {
            if (given > wanted && runs.size() > 1) {
                throw new InvalidInputException(
                        "The tasks have %d rows, but more values were given. Give one for each row, in order."
                                .formatted(wanted));
            }
            if (given != wanted) {
                Run run = runs.get(given > wanted ? 0 : leftInRun == 0 ? next : next - 1);
                int rows = run.rows().getCardinality();
                throw new InvalidInputException(
                        "Fragment %d needs values for %d rows, but %d were given. Give one for each row, in order."
                                .formatted(run.fragmentId(), rows, given > wanted ? given : (rows - leftInRun) % rows));
            }
        }
    }

    /** Writes one row of values for each address. A run lasts for as long as they ascend, from call to call too. */
    public void write(long version, long[] addresses, VectorSchemaRoot values) {
        checkCount(addresses, values.getRowCount());
        long first = addressedRows;
        ColumnMatcher.all(values.getSchema(), PlainTypes.NO_DICTIONARIES, fields)
                .arrange(values, first, table.files().allocator(), piece -> {
                    writeRuns(version, addresses, (int) (addressedRows - first), piece);
                    addressedRows += piece.getRowCount();
                });
    }

    private void writeRuns(long version, long[] addresses, int firstAddress, VectorSchemaRoot values) {
        for (int row = 0; row < values.getRowCount(); ) {
            int start = row;
            Run run = new Run(version, Fragment.idOf(addresses[firstAddress + row]), new RoaringBitmap());
            long address;
            do {
                address = addresses[firstAddress + row++];
                run.rows().add(Fragment.offsetOf(address));
            } while (row < values.getRowCount() && continues(address, addresses[firstAddress + row]));
            if (open == null || !open.extend(run)) {
                begin(run);
            }
            requireNonNull(open).write(values, start, row - start);
        }
    }

    private static boolean continues(long address, long next) {
        return Fragment.idOf(next) == Fragment.idOf(address) && Fragment.offsetOf(next) > Fragment.offsetOf(address);
    }

    /** Refuses values that are not one for each address, and returns their number. */
    public static int checkCount(long[] addresses, int values) {
        if (addresses.length != values) {
            throw new InvalidInputException("There are %d row addresses, but %d values. Give one for each."
                    .formatted(addresses.length, values));
        }
        return values;
    }

    /** Whether a further run could join the open file. */
    public boolean hasRoom() {
        return open != null && open.hasRoomFor(1);
    }

    /** Waits for the files that have ended, and hands over their runs in order. The open file stays open. */
    public List<WrittenCells> takeEnded() {
        while (!finishing.isEmpty()) {
            finished.addAll(Parallel.join(finishing.remove()));
        }
        List<WrittenCells> cells = List.copyOf(finished);
        finished.clear();
        return cells;
    }

    /** Makes every file durable, and hands over their runs in order. More can be written afterwards. */
    public List<WrittenCells> finish() {
        OpenFile last = open;
        open = null;
        if (last != null) {
            finishing.add(CompletableFuture.supplyAsync(last::finish, Runnable::run));
        }
        return takeEnded();
    }

    /** Removes the files that it has not handed over. No write outlives this call. */
    @Override
    public void close() {
        if (open != null) {
            open.writer.close();
            open = null;
        }
        finishing.forEach(
                file -> finished.addAll(file.exceptionally(failure -> List.of()).join()));
        finishing.clear();
        discard(table, takeEnded());
    }

    /** Removes the files of cells that will never be committed or staged. */
    public static void discard(TableContext table, List<WrittenCells> cells) {
        Set<ObjectId> seen = new HashSet<>();
        cells.stream()
                .map(WrittenCells::file)
                .filter(file -> seen.add(file.file().id()))
                .forEach(table.newFiles()::discard);
    }

    /** A run in its file. A short one gets bounds of its own, so that a scan can still skip its fragment. */
    private final class FileRun {
        private final long fragmentId;
        private final int firstFileRow;
        private final RoaringBitmap rows = new RoaringBitmap();
        private final BoundsCollector bounds = new BoundsCollector(fields);
        private int written;
        private @Nullable RowSet stored;

        FileRun(long fragmentId, int firstFileRow) {
            this.fragmentId = fragmentId;
            this.firstFileRow = firstFileRow;
        }

        RowSet storeRows() {
            if (stored == null) {
                stored = table.storage().store(rows, ids);
            }
            return stored;
        }

        WrittenCells in(WrittenFile file) {
            boolean hasOwnBounds =
                    written <= IndexFile.ZONE_ROWS && written < file.file().rows();
            WrittenFile described = hasOwnBounds ? new WrittenFile(file.file(), bounds.bounds(), file.indexes()) : file;
            return new WrittenCells(fragmentId, storeRows(), described, firstFileRow);
        }
    }

    private final class OpenFile {
        private final JoiningWriter writer = new JoiningWriter(table.newFiles(), ids.get(), columns);
        private final List<FileRun> runs = new ArrayList<>();
        private final Map<Long, RoaringBitmap> rowsByFragment = new HashMap<>();
        private final long version;

        OpenFile(long version) {
            this.version = version;
        }

        boolean admits(Run run) {
            return hasRoomFor(run.rows().getCardinality()) && lacks(run);
        }

        boolean hasRoomFor(int rows) {
            return rows <= sharing.rowsMax - writer.rows() && writer.bytesInMemory() < sharing.bytesMax;
        }

        /**
         * A job that reads another's staged value names it by its file, so a file must not hold two values for one
         * row. That can be told only within a version: between two, a compaction may have moved the row.
         */
        private boolean lacks(Run run) {
            RoaringBitmap held = rowsByFragment.get(run.fragmentId());
            return run.version() == version && (held == null || !RoaringBitmap.intersects(held, run.rows()));
        }

        void begin(Run run) {
            if (!runs.isEmpty()) {
                last().storeRows();
            }
            runs.add(new FileRun(run.fragmentId(), writer.rows()));
            add(run);
        }

        void write(VectorSchemaRoot values, int start, int count) {
            writer.write(values, start, count);
            last().written += count;
            if (last().written <= IndexFile.ZONE_ROWS) {
                last().bounds.add(values, start, start + count);
            }
        }

        /** Adds the rows to the last run, if they follow its own. */
        boolean extend(Run more) {
            boolean follows = last().fragmentId == more.fragmentId()
                    && last().rows.last() < more.rows().first()
                    && lacks(more);
            if (follows) {
                add(more);
            }
            return follows;
        }

        private void add(Run run) {
            last().rows.or(run.rows());
            rowsByFragment
                    .computeIfAbsent(run.fragmentId(), id -> new RoaringBitmap())
                    .or(run.rows());
        }

        FileRun last() {
            return runs.get(runs.size() - 1);
        }

        List<WrittenCells> finish() {
            WrittenFile file = writer.finish();
            try {
                return runs.stream().map(run -> run.in(file)).toList();
            } catch (RuntimeException e) {
                table.newFiles().discard(file);
                throw e;
            }
        }
    }
}
