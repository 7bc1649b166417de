package dev.sarissa.internal.write;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.TableStorage;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.internal.scan.TableScan;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes rows, assigns cells and inserts rows, in one commit. Deletes, updates, column replacements and merges are all
 * this change. It names rows and never copies a fragment, so it cannot undo what others wrote meanwhile.
 *
 * @param operation what history and the change's key call it
 * @param readVersions of the version whose rows it names
 * @param startMillis the time of its oldest file
 * @param inputs the columns that chose the rows or fed the new values
 * @param deleted by fragment id
 */
public record Edit(
        Operation operation,
        String detail,
        ReadVersions readVersions,
        long startMillis,
        List<Column> inputs,
        List<Entry<RowSet>> deleted,
        List<AssignedCells> assigned,
        @Nullable Insertion inserted)
        implements Change {
    /**
     * New values, in files that have these columns in order. Of two for one cell, the later counts.
     *
     * @param cause {@code UPDATE} for a correction. {@code PUBLISH} for computed values, which leave alone a cell that
     *     has been corrected since the read, as a job's do
     */
    record AssignedCells(List<Column> columns, Patch.Cause cause, List<WrittenCells> cells) {}

    /**
     * New rows, which may stand for the deleted ones.
     *
     * @param nextFieldId that of the version read. The rows have no column from this id on
     */
    record Insertion(Append rows, int nextFieldId) {}

    /** Finds the rows of a scan, to delete them. */
    public static Edit deleting(TableScan rows) {
        TableScan scan = rows.select(List.of());
        TableStorage storage = scan.table().storage();
        ReadVersions read = ReadVersions.of(scan.source().content().root());
        long startMillis = read.startMillis(storage.environment());
        Supplier<ObjectId> ids = storage.ids(ObjectId.NO_OWNER, startMillis);
        List<Entry<RowSet>> found = new ArrayList<>();
        scan.forEachMatch(
                match -> found.add(new Entry<>(match.slice().fragmentId(), storage.store(match.rows(), ids))));
        return new Edit(Operation.DELETE, scan.predicate(), read, startMillis, scan.inputs(), found, List.of(), null);
    }

    /** Writes a value for each live row of some fragments. If it fails, it removes the files that it wrote. */
    public static Edit replacing(TableContext table, RootContent content, String name, Map<Long, ArrowReader> values) {
        List<Column> column = List.of(content.schema()
                .require(name)
                .checkAssignable(content.header().config().clusterFields()));
        ReadVersions read = ReadVersions.of(content.root());
        long startMillis = read.startMillis(table.environment());
        Supplier<ObjectId> ids = table.storage().ids(ObjectId.NO_OWNER, startMillis);
        try (CellWriter cells = new CellWriter(table, column, ids, CellWriter.Sharing.COLUMNS)) {
            new TreeMap<>(values).forEach((fragmentId, reader) -> {
                Fragment fragment = fragmentId < 0 ? null : content.fragment(fragmentId);
                if (fragment == null || fragment.liveRows() == 0) {
                    throw new InvalidInputException(
                            "Version %d has no rows in a fragment %d.".formatted(read.version(), fragmentId));
                }
                RoaringBitmap live = fragment.live(table.storage());
                cells.copy(List.of(new CellWriter.Run(read.version(), fragmentId, live)), reader);
            });
            return assigning(
                    read, startMillis, List.of(), new AssignedCells(column, Patch.Cause.PUBLISH, cells.finish()));
        }
    }

    static Edit assigning(ReadVersions read, long startMillis, List<Column> inputs, AssignedCells values) {
        Operation operation = values.cause() == Patch.Cause.PUBLISH ? Operation.PUBLISH : Operation.UPDATE;
        List<AssignedCells> assigned = List.of(values);
        return new Edit(operation, columnNames(assigned), read, startMillis, inputs, List.of(), assigned, null);
    }

    static String columnNames(List<AssignedCells> assigned) {
        return assigned.stream()
                .flatMap(values -> values.columns().stream())
                .map(Column::name)
                .collect(Collectors.joining(", "));
    }

    /** The rows that it deletes or assigns, by fragment id. */
    public SortedMap<Long, RoaringBitmap> rows(TableStorage storage) {
        SortedMap<Long, RoaringBitmap> rows = new TreeMap<>();
        Stream.concat(
                        deleted.stream(),
                        assigned.stream()
                                .flatMap(values -> values.cells().stream())
                                .map(cells -> new Entry<>(cells.fragmentId(), cells.rows())))
                .forEach(some -> rows.computeIfAbsent(some.key(), id -> new RoaringBitmap())
                        .or(storage.load(some.value())));
        return rows;
    }

    /** The same edit with other ids for some of the columns that it writes, which were not in the table when it was made. */
    public Edit withFieldIds(Map<Integer, Integer> newIds) {
        IntUnaryOperator newId = id -> newIds.getOrDefault(id, id);
        List<AssignedCells> cells = assigned.stream()
                .map(values -> new AssignedCells(
                        values.columns().stream()
                                .map(column -> new Column(newId.applyAsInt(column.id()), column.field()))
                                .toList(),
                        values.cause(),
                        values.cells()))
                .toList();
        Insertion rows =
                inserted == null ? null : new Insertion(inserted.rows().withFieldIds(newId), inserted.nextFieldId());
        return new Edit(operation, detail, readVersions, startMillis, inputs, deleted, cells, rows);
    }

    @Override
    public Effect applyTo(Draft draft) {
        readVersions.check(draft.header(), operation, startMillis);
        Effect effect = new EditFollower(this, draft).run();
        return inserted == null ? effect : effect.plus(inserted.rows().applyTo(draft));
    }
}
