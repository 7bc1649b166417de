package dev.sarissa.internal.scan.batch;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.file.DataFiles;
import dev.sarissa.internal.file.Gather;
import dev.sarissa.internal.file.Runs;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.FileColumn;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.Ranks;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.StateTest;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Parallel;
import dev.sarissa.types.Casts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen rows and columns of a slice, taking each cell from the last layer that covers it. Thread-safe. */
final class CellReader {
    private final DataFiles files;
    private final RowSets rowSets;
    private final Executor executor;
    private final List<Column> columns;

    /** What one layer gives to a batch: the cells of {@code rows}, in a column of a request. */
    private record Piece(RoaringBitmap rows, FileRead read, int index) {}

    CellReader(DataFiles files, RowSets rowSets, Executor executor, List<Column> columns) {
        this.files = files;
        this.rowSets = rowSets;
        this.executor = executor;
        this.columns = List.copyOf(columns);
    }

    BufferAllocator allocator() {
        return files.allocator();
    }

    List<Column> columns() {
        return columns;
    }

    RoaringBitmap visibleRows(FragmentSlice slice) {
        return slice.visible(rowSets);
    }

    /** The size of the files that hold some columns of a slice. They may hold much else. */
    long fileBytes(FragmentSlice slice, List<Integer> wanted) {
        long bytes = 0;
        DataFile last = null;
        for (int column : wanted) {
            for (Values layer : slice.layers().get(column)) {
                DataFile file = layer.column().file();
                bytes += last != null && last.id().equals(file.id()) ? 0 : file.bytes();
                last = file;
            }
        }
        return bytes;
    }

    boolean readsDistantFiles(FragmentSlice slice, List<Integer> wanted) {
        return wanted.stream()
                .map(slice.layers()::get)
                .anyMatch(layers -> !layers.isEmpty()
                        && files.isDistant(layers.get(0).column().file()));
    }

    /** What the files' indexes say that some cells take in memory. */
    long measure(FragmentSlice slice, List<Integer> wanted, RoaringBitmap rows) {
        Map<ObjectId, List<FileRead>> readsByFile = new LinkedHashMap<>();
        wanted.forEach(column -> plan(column, slice.layers().get(column), rows, readsByFile));
        List<FileRead> reads =
                readsByFile.values().stream().flatMap(List::stream).toList();
        boolean isDistant = reads.stream().anyMatch(read -> files.isDistant(read.file()));
        try {
            return Parallel.map(isDistant ? executor : Runnable::run, reads, read -> read.measure(files)).stream()
                    .mapToLong(bytes -> bytes)
                    .sum();
        } catch (CorruptTableException e) {
            throw among(slice, rows, e);
        }
    }

    /** Without a backup, the way on is to delete the damaged rows, so the error has to say where they are. */
    private static CorruptTableException among(FragmentSlice slice, RoaringBitmap rows, CorruptTableException damage) {
        return new CorruptTableException(
                "%s The read was of rows with _rowaddr BETWEEN %d AND %d."
                        .formatted(
                                damage.getMessage(),
                                Fragment.address(slice.fragmentId(), rows.first()),
                                Fragment.address(slice.fragmentId(), rows.last())),
                damage);
    }

    /** One vector for each wanted column, with the cells of {@code rows}, which must not be empty. */
    Batch read(FragmentSlice slice, List<Integer> wanted, RoaringBitmap rows, ByteBudget budget) {
        Map<ObjectId, List<FileRead>> readsByFile = new LinkedHashMap<>();
        List<List<Piece>> pieces = new ArrayList<>(wanted.size());
        for (int column : wanted) {
            pieces.add(plan(column, slice.layers().get(column), rows, readsByFile));
        }
        List<FileRead> reads = new ArrayList<>();
        readsByFile.values().forEach(reads::addAll);
        Batch batch = new Batch(files.allocator(), rows.getCardinality());
        try {
            Parallel.forEach(executor, reads, read -> read.run(files, budget));
            for (int i = 0; i < wanted.size(); i++) {
                Column column = columns.get(wanted.get(i));
                FieldVector vector = batch.add(column.field());
                if (StateTest.of(column.id()) == null) {
                    merge(slice, column, rows, pieces.get(i), vector);
                } else {
                    fillFlags(StateTest.passing(slice.layers().get(wanted.get(i))), rows, (BitVector) vector);
                }
            }
            return batch;
        } catch (RuntimeException | Error e) {
            batch.close();
            if (e instanceof CorruptTableException damage) {
                throw among(slice, rows, damage);
            }
            throw e;
        } finally {
            reads.forEach(FileRead::close);
        }
    }

    /** Shares the rows out among the layers, newest first, so that a hidden layer is never opened. */
    private List<Piece> plan(
            int column, List<Values> layers, RoaringBitmap rows, Map<ObjectId, List<FileRead>> readsByFile) {
        if (StateTest.of(columns.get(column).id()) != null) {
            return List.of();
        }
        List<Piece> pieces = new ArrayList<>(1);
        RoaringBitmap open = rows;
        for (int i = layers.size() - 1; i >= 0 && !open.isEmpty(); i--) {
            Values layer = layers.get(i);
            RoaringBitmap covered = covered(layer.rows(), open);
            if (covered.isEmpty()) {
                continue;
            }
            open = covered.getCardinality() == open.getCardinality()
                    ? new RoaringBitmap()
                    : RoaringBitmap.andNot(open, covered);
            FileColumn source = layer.column();
            FileRead read = request(
                    readsByFile.computeIfAbsent(source.file().id(), id -> new ArrayList<>(1)),
                    source,
                    fileRows(layer, covered));
            int index = read.add(source.position(), columns.get(column).stored());
            pieces.add(new Piece(covered, read, index));
        }
        return pieces;
    }

    private static FileRead request(List<FileRead> readsOfFile, FileColumn source, RoaringBitmap fileRows) {
        for (FileRead read : readsOfFile) {
            if (read.canAdd(source.position(), fileRows)) {
                return read;
            }
        }
        FileRead read = new FileRead(source.file(), fileRows);
        readsOfFile.add(read);
        return read;
    }

    private RoaringBitmap covered(RowSet layerRows, RoaringBitmap rows) {
        if (layerRows instanceof RowSet.Range range
                && range.start() <= rows.first()
                && rows.last() - range.start() < range.count()) {
            return rows;
        }
        return RoaringBitmap.and(rows, rowSets.load(layerRows));
    }

    private RoaringBitmap fileRows(Values layer, RoaringBitmap rows) {
        DataFile file = layer.column().file();
        if (layer.rows().count() != layer.fileRows().count()) {
            throw misfit(
                    file,
                    layer.fileRows().count() + " of its rows to " + layer.rows().count() + " of a fragment");
        }
        RoaringBitmap fileRows = layer.rows().equals(layer.fileRows())
                ? rows
                : Ranks.translate(rows, rowSets.load(layer.rows()), rowSets.load(layer.fileRows()));
        if (fileRows.last() >= file.rows()) {
            throw misfit(file, "its row " + fileRows.last() + " to a fragment, but it has " + file.rows() + " rows");
        }
        return fileRows;
    }

    private static CorruptTableException misfit(DataFile file, String mapping) {
        return new CorruptTableException("The metadata of the data file " + file.path() + " maps " + mapping
                + ". Run verify, and restore an earlier version.");
    }

    private void merge(FragmentSlice slice, Column column, RoaringBitmap rows, List<Piece> pieces, FieldVector target) {
        int count = rows.getCardinality();
        List<FieldVector> sources = new ArrayList<>(pieces.size());
        int covered = 0;
        for (Piece piece : pieces) {
            sources.add(piece.read().vector(piece.index()));
            covered += piece.rows().getCardinality();
        }
        if (covered == count && pieces.size() == 1) {
            Casts.share(sources.get(0), target);
            return;
        }
        boolean addresses = column.id() == Column.ROW_ID.id() || column.id() == Column.ROW_ADDRESS.id();
        if (!addresses || covered == count) {
            Gather.copy(sources, runs(rows, pieces, Runs.NULLS), target);
        } else if (pieces.isEmpty()) {
            fillAddresses(slice, rows, (BigIntVector) target);
        } else {
            try (BigIntVector fallback = new BigIntVector(column.field(), files.allocator())) {
                fillAddresses(slice, rows, fallback);
                sources.add(fallback);
                Gather.copy(sources, runs(rows, pieces, pieces.size()), target);
            }
        }
    }

    /** Where each row's cell is. A row in no piece comes from the same position of {@code fallbackSource}. */
    private static Runs runs(RoaringBitmap rows, List<Piece> pieces, int fallbackSource) {
        int count = rows.getCardinality();
        Runs runs = new Runs();
        if (pieces.isEmpty()) {
            runs.add(fallbackSource, 0, count);
            return runs;
        }
        int[] sources = new int[count];
        int[] indexes = new int[count];
        Arrays.fill(sources, fallbackSource);
        Arrays.setAll(indexes, position -> position);
        for (int source = 0; source < pieces.size(); source++) {
            int[] positions = Ranks.rank(rows, pieces.get(source).rows()).toArray();
            for (int i = 0; i < positions.length; i++) {
                sources[positions[i]] = source;
                indexes[positions[i]] = i;
            }
        }
        for (int position = 0; position < count; position++) {
            runs.add(sources[position], indexes[position], 1);
        }
        return runs;
    }

    private void fillFlags(RowSet passing, RoaringBitmap rows, BitVector target) {
        int count = rows.getCardinality();
        target.allocateNew(count);
        target.getValidityBuffer().setOne(0L, (count + 7L) / Byte.SIZE);
        for (int position : Ranks.rank(rows, rowSets.load(passing))) {
            target.set(position, 1);
        }
        target.setValueCount(count);
    }

    private static void fillAddresses(FragmentSlice slice, RoaringBitmap rows, BigIntVector target) {
        int[] offsets = rows.toArray();
        target.allocateNew(offsets.length);
        target.getValidityBuffer().setOne(0L, (offsets.length + 7L) / Byte.SIZE);
        var data = target.getDataBuffer();
        for (int i = 0; i < offsets.length; i++) {
            data.setLong((long) i * Long.BYTES, Fragment.address(slice.fragmentId(), offsets[i]));
        }
        target.setValueCount(offsets.length);
    }
}
