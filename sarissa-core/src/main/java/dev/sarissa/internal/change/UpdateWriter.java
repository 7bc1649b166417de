package dev.sarissa.internal.change;

import dev.sarissa.BatchFunction;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.format.RootContent;
import dev.sarissa.internal.model.Column;
import dev.sarissa.internal.model.FragmentSlice;
import dev.sarissa.internal.model.RowSet;
import dev.sarissa.internal.model.WrittenFile;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.scan.TableScan;
import dev.sarissa.internal.table.Basis;
import dev.sarissa.internal.table.Names;
import dev.sarissa.internal.tree.Entry;
import dev.sarissa.internal.write.ValueWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Computes an update's values and writes them, with the rows of many fragments in one file. */
public final class UpdateWriter {
    private static final int FILE_ROWS = 1 << 20;
    private static final long FILE_BYTES = 1L << 30;

    private final TableScan scan;
    private final List<Column> outputs;
    private final BatchFunction function;
    private final Supplier<ObjectId> ids;
    private final List<Update.Part> parts = new ArrayList<>();
    private final List<Entry<RowSet>> inOpenFile = new ArrayList<>();
    private @Nullable ValueWriter openFile;

    private UpdateWriter(TableScan scan, List<Column> outputs, BatchFunction function, long startMillis) {
        this.scan = scan;
        this.outputs = outputs;
        this.function = function;
        ids = scan.table().storage().ids(ObjectId.NO_OWNER, startMillis);
    }

    /** If it fails, it removes the files that it wrote. */
    public static Update write(TableScan scan, List<String> columns, BatchFunction function) {
        if (columns.isEmpty()) {
            throw new InvalidInputException("An update needs at least one column to assign.");
        }
        Names.checkDistinct(columns);
        RootContent content = scan.source().content();
        List<Column> outputs = columns.stream()
                .map(name -> Names.checkAssignable(
                        content.schema().require(name), content.header().config()))
                .toList();
        Basis basis = Basis.of(content.root());
        long startMillis = basis.startMillis(scan.table().environment());
        return new Update(
                basis,
                startMillis,
                scan.columns(),
                outputs,
                new UpdateWriter(scan, outputs, function, startMillis).writeAll());
    }

    private List<Update.Part> writeAll() {
        List<Column> columns = scan.columns();
        List<Integer> inputs =
                IntStream.range(0, scan.outputColumns().size()).boxed().toList();
        try {
            scan.forEachMatch(match -> {
                FragmentSlice slice = match.slice().showing(match.rows());
                ValueWriter file = fileFor(match.rows().getCardinality());
                file.compute(
                        scan.table().reader().read(List.of(slice).iterator(), columns, inputs, null, Long.MAX_VALUE),
                        function,
                        slice.fragmentId());
                inOpenFile.add(
                        new Entry<>(slice.fragmentId(), scan.table().storage().store(match.rows(), ids)));
            });
            finishFile();
            return parts;
        } catch (RuntimeException e) {
            parts.stream()
                    .map(Update.Part::file)
                    .distinct()
                    .forEach(scan.table().files()::discardWithIndexes);
            throw e;
        } finally {
            if (openFile != null) {
                openFile.close();
            }
        }
    }

    static boolean isFull(ValueWriter file, int moreRows) {
        return moreRows > FILE_ROWS - file.rows() || file.bytesInMemory() > FILE_BYTES;
    }

    private ValueWriter fileFor(int rows) {
        if (openFile != null && isFull(openFile, rows)) {
            finishFile();
        }
        if (openFile == null) {
            openFile = new ValueWriter(scan.table().files(), ids.get(), outputs);
        }
        return openFile;
    }

    private void finishFile() {
        if (openFile == null) {
            return;
        }
        WrittenFile file = openFile.finish();
        openFile.close();
        openFile = null;
        parts.addAll(Update.Part.consecutive(file, inOpenFile));
        inOpenFile.clear();
    }
}
