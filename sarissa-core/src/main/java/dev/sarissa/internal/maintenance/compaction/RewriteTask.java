package dev.sarissa.internal.maintenance.compaction;

import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.metadata.RewriteMap;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.BirthFile;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.FragmentSlice;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.RowSets;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Copies the live rows of some fragments, in order, into new ones.
 *
 * @param sources in id order
 */
public record RewriteTask(PlanContext context, List<SourceFragment> sources, List<Integer> outputRows)
        implements CompactionTask {

    @Override
    public int newFragments() {
        return outputRows.size();
    }

    @Override
    public boolean movesRows() {
        return true;
    }

    /** The columns of the new files: each that some source has written, and then row ids. */
    public List<Column> columns() {
        Stream<Column> written = context.schema().columns().stream()
                .filter(column -> sources.stream()
                        .anyMatch(source -> !source.layers(column.id()).isEmpty()));
        return Stream.concat(written, Stream.of(Column.ROW_ID)).toList();
    }

    @Override
    public RewriteResult execute(TableContext table) {
        long startMillis = context.readVersions().startMillis(table.environment());
        List<Column> columns = columns();
        if (outputRows.isEmpty()) {
            return result(table, startMillis, List.of());
        }
        Supplier<ObjectId> ids = table.storage().ids(ObjectId.NO_OWNER, startMillis);
        Iterator<FragmentSlice> slices = sources.stream()
                .filter(source -> source.fragment().liveRows() > 0)
                .map(source -> source.slice(columns, source.fragment().deleted()))
                .iterator();
        return result(table, startMillis, CompactionTask.copy(table, slices, columns, outputRows, ids));
    }

    /** Writes the row map, and describes the files that hold {@link #columns} for each new fragment. */
    public RewriteResult result(TableContext table, long startMillis, List<WrittenFile> files) {
        TableStorage storage = table.storage();
        Supplier<ObjectId> ids = storage.ids(ObjectId.NO_OWNER, startMillis);
        RewriteMap map = new RewriteMap(
                sources.stream()
                        .map(source -> new RewriteMap.Source(
                                source.id(),
                                source.fragment().rows(),
                                source.fragment().deleted()))
                        .toList(),
                outputRows);
        ObjectId mapId = ids.get();
        storage.write(mapId, map);
        List<Column> columns = columns();
        List<List<RoaringBitmap>> written =
                columns.stream().map(column -> written(column, map, storage)).toList();
        double bytesPerRow = (double)
                        sources.stream().mapToLong(SourceFragment::liveBytes).sum()
                / Math.max(1, outputRows.stream().mapToLong(rows -> rows).sum());
        List<RewriteResult.OutputFragment> outputs = new ArrayList<>();
        for (WrittenFile file : files) {
            int rows = file.file().rows();
            List<Integer> fieldIds = new ArrayList<>();
            Map<Integer, Values> partial = new TreeMap<>();
            for (Column column : columns) {
                int position = fieldIds.size();
                RoaringBitmap covered = written.get(position).get(outputs.size());
                fieldIds.add(covered.getCardinality() == rows ? column.id() : BirthFile.UNUSED);
                if (covered.getCardinality() < rows && !covered.isEmpty()) {
                    RowSet rowSet = storage.store(covered, ids);
                    partial.put(column.id(), new Values(file.column(position), rowSet, rowSet));
                }
            }
            Fragment fragment = new Fragment(
                    rows,
                    List.of(new BirthFile(file, List.copyOf(fieldIds))),
                    RowSet.EMPTY,
                    sources.get(0).fragment().cluster(),
                    (long) Math.ceil(bytesPerRow * rows));
            outputs.add(new RewriteResult.OutputFragment(fragment, partial));
        }
        return new RewriteResult(context.table(), context.readVersions(), startMillis, mapId, outputs);
    }

    /** For each new fragment, the rows in which a column was ever written. */
    private List<RoaringBitmap> written(Column column, RewriteMap map, RowSets rowSets) {
        boolean whole = column.equals(Column.ROW_ID)
                || sources.stream().allMatch(source -> source.isWhollyWritten(column.id()));
        List<RoaringBitmap> written = outputRows.stream()
                .map(rows -> RoaringBitmap.bitmapOfRange(0, whole ? rows : 0))
                .toList();
        for (SourceFragment source : whole ? List.<SourceFragment>of() : sources) {
            RoaringBitmap rows = source.written(column.id(), rowSets);
            // The outputs have no ids yet, so their indexes stand in.
            for (Hop hop : Hop.of(map.stretchesFrom(source.id()), 0, rowSets)) {
                written.get((int) hop.outputId()).or(hop.forward(rows));
            }
        }
        return written;
    }
}
