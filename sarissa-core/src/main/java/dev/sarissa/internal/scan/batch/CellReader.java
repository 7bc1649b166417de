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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Field;
import org.roaringbitmap.RoaringBitmap;

/** Reads chosen rows and columns of a slice, taking each cell from the last layer that covers it. Thread-safe. */
record CellReader(DataFiles files, RowSets rowSets, Executor executor, List<Column> columns) {
    /** A local file of up to this size is read sooner than another thread could take it over. */
    private static final long QUICK_FILE_BYTES_MAX = 64 << 10;

    /** A column of a request. */
    private record Part(FileRead read, int index) {}

    /** A column's layers, and where each of their sources is read. */
    private record Plan(Overlay overlay, List<Part> parts) {}

    BufferAllocator allocator() {
        return files.allocator();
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
        List<Plan> plans = new ArrayList<>(wanted.size());
        for (int column : wanted) {
            plans.add(plan(column, slice.layers().get(column), rows, readsByFile));
        }
        List<FileRead> reads = new ArrayList<>();
        readsByFile.values().forEach(reads::addAll);
        List<Field> fields = new ArrayList<>(wanted.size());
        wanted.forEach(column -> fields.add(columns.get(column).field()));
        try {
            Parallel.forEach(executor, groups(reads), group -> group.forEach(read -> read.run(files, budget)));
            return Batch.of(files.allocator(), rows.getCardinality(), fields, (vector, i) -> {
                Column column = columns.get(wanted.get(i));
                if (StateTest.of(column.id()) == null) {
                    merge(slice, column, rows, plans.get(i), vector);
                } else {
                    fillFlags(StateTest.passing(slice.layers().get(wanted.get(i))), rows, (BitVector) vector);
                }
            });
        } catch (CorruptTableException e) {
            throw among(slice, rows, e);
        } finally {
            reads.forEach(FileRead::close);
        }
    }

    /** Gives each read a thread, but the quick ones one together. */
    private List<List<FileRead>> groups(List<FileRead> reads) {
        List<List<FileRead>> groups = new ArrayList<>();
        List<FileRead> quick = new ArrayList<>();
        for (FileRead read : reads) {
            if (read.file().bytes() <= QUICK_FILE_BYTES_MAX && !files.isDistant(read.file())) {
                quick.add(read);
            } else {
                groups.add(List.of(read));
            }
        }
        if (!quick.isEmpty()) {
            groups.add(quick);
        }
        return groups;
    }

    private Plan plan(int column, List<Values> layers, RoaringBitmap rows, Map<ObjectId, List<FileRead>> readsByFile) {
        Overlay overlay =
                new Overlay(StateTest.of(columns.get(column).id()) == null ? layers : List.of(), rows, rowSets);
        List<Part> parts = new ArrayList<>(overlay.sources().size());
        for (Overlay.Source source : overlay.sources()) {
            FileRead read = request(
                    readsByFile.computeIfAbsent(source.column.file().id(), id -> new ArrayList<>(1)),
                    source.column,
                    source.fileRows());
            parts.add(new Part(
                    read, read.add(source.column.position(), columns.get(column).stored())));
        }
        return new Plan(overlay, parts);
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

    private void merge(FragmentSlice slice, Column column, RoaringBitmap rows, Plan plan, FieldVector target) {
        Overlay overlay = plan.overlay();
        List<FieldVector> sources = new ArrayList<>(plan.parts().size() + 1);
        plan.parts().forEach(part -> sources.add(part.read().vector(part.index())));
        boolean addresses = column.id() == Column.ROW_ID.id() || column.id() == Column.ROW_ADDRESS.id();
        if (overlay.isOnePiece()) {
            Casts.share(sources.get(0), target);
        } else if (!addresses || overlay.coversAll()) {
            Gather.copy(sources, overlay.runs(Runs.NULLS), target);
        } else if (sources.isEmpty()) {
            fillAddresses(slice, rows, (BigIntVector) target);
        } else {
            try (BigIntVector fallback = new BigIntVector(column.field(), files.allocator())) {
                fillAddresses(slice, rows, fallback);
                sources.add(fallback);
                Gather.copy(sources, overlay.runs(sources.size() - 1), target);
            }
        }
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
