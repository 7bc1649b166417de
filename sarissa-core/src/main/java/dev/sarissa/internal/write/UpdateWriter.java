package dev.sarissa.internal.write;

import dev.sarissa.BatchFunction;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.scan.Matches;
import dev.sarissa.internal.scan.TableScan;
import dev.sarissa.internal.scan.TableScan.Match;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Pull;
import dev.sarissa.internal.write.sink.FunctionBatches;
import dev.sarissa.types.Batches;
import dev.sarissa.types.Names;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Computes an update's values and writes them. One reader serves all fragments, and so reads ahead across them. */
public final class UpdateWriter {
    private final TableScan scan;
    private final FunctionBatches function;
    private final CellWriter cells;

    /** The matches that the reader has taken, and of which it has returned no row yet. */
    private final Deque<Match> ahead = new ArrayDeque<>();

    private int rowsLeftInFragment;

    private UpdateWriter(TableScan scan, List<Column> outputs, BatchFunction function, long startMillis) {
        this.scan = scan;
        this.function = new FunctionBatches(
                function, outputs.stream().map(Column::field).toList());
        Supplier<ObjectId> ids = scan.table().storage().ids(ObjectId.NO_OWNER, startMillis);
        cells = new CellWriter(scan.table(), outputs, ids, CellWriter.Sharing.UPDATES);
    }

    /** If it fails, it removes the files that it wrote. */
    public static Edit write(TableScan scan, List<String> columns, BatchFunction function) {
        if (columns.isEmpty()) {
            throw new InvalidInputException("An update needs at least one column to assign.");
        }
        Names.checkDistinct(columns);
        RootContent content = scan.source().content();
        List<Column> outputs = columns.stream()
                .map(name -> content.schema()
                        .require(name)
                        .checkAssignable(content.header().config().clusterFields()))
                .toList();
        ReadVersions readVersions = ReadVersions.of(content.root());
        long startMillis = readVersions.startMillis(scan.table().environment());
        List<WrittenCells> cells = new UpdateWriter(scan, outputs, function, startMillis).writeAll();
        return Edit.assigning(
                readVersions, startMillis, scan.inputs(), new Edit.AssignedCells(outputs, Patch.Cause.UPDATE, cells));
    }

    private List<WrittenCells> writeAll() {
        try (cells;
                Matches matches = new Matches(scan)) {
            Iterator<FragmentSlice> slices = Pull.iterator(() -> nextSlice(matches));
            Batches.drain(
                    scan.table().reader().read(slices, scan.columns(), scan.outputPositions(), null, Long.MAX_VALUE),
                    this::compute);
            return cells.finish();
        }
    }

    private @Nullable FragmentSlice nextSlice(Matches matches) {
        Match match = matches.next();
        if (match == null) {
            return null;
        }
        ahead.add(match);
        return match.slice().showing(match.rows());
    }

    /** A batch never spans fragments, so counting rows tells which one it is of. */
    private void compute(VectorSchemaRoot input) {
        if (rowsLeftInFragment == 0) {
            Match match = ahead.remove();
            rowsLeftInFragment = match.rows().getCardinality();
            long version = scan.source().content().root().version();
            cells.begin(new CellWriter.Run(version, match.slice().fragmentId(), match.rows()));
        }
        rowsLeftInFragment -= input.getRowCount();
        cells.compute(input, function);
    }
}
