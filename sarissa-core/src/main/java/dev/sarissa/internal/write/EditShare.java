package dev.sarissa.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.TableAddress;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Addresses;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.TableSchema;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.tree.Entry;
import dev.sarissa.work.RowEditor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * What one worker made of an edit.
 *
 * @param version the version that its addresses belong to
 * @param deleted by fragment id
 * @param assigned by field id
 */
public record EditShare(
        TableAddress table,
        long version,
        long startMillis,
        Map<Long, RowSet> deleted,
        Map<Integer, List<WrittenCells>> assigned)
        implements RowEditor.Result {

    /**
     * Refuses shares that were made for another table or version, or that name rows which the version lacks.
     *
     * @param schema the editor's
     */
    public static Edit combine(
            TableContext table,
            RootContent read,
            TableSchema schema,
            List<String> inputs,
            Collection<RowEditor.Result> results,
            List<WrittenFragment> inserted) {
        ReadVersions versions = ReadVersions.of(read.root());
        long startMillis = versions.startMillis(table.environment());
        List<Entry<RowSet>> deleted = new ArrayList<>();
        SortedMap<Integer, List<WrittenCells>> cells = new TreeMap<>();
        for (RowEditor.Result result : results) {
            EditShare share = Handles.unwrap(result, EditShare.class);
            share.checkFits(table, read);
            startMillis = Math.min(startMillis, share.startMillis);
            share.deleted.forEach((fragmentId, rows) -> deleted.add(new Entry<>(fragmentId, rows)));
            share.assigned.forEach((fieldId, written) ->
                    cells.computeIfAbsent(fieldId, id -> new ArrayList<>()).addAll(written));
        }
        List<Edit.AssignedCells> assigned = new ArrayList<>();
        cells.forEach((fieldId, written) -> assigned.add(
                new Edit.AssignedCells(List.of(requireNonNull(schema.find(fieldId))), Patch.Cause.UPDATE, written)));
        Append rows = WrittenFragment.change(Operation.APPEND, inserted, versions.epoch());
        return new Edit(
                operation(!deleted.isEmpty(), !assigned.isEmpty(), !inserted.isEmpty()),
                Edit.columnNames(assigned),
                versions,
                startMillis,
                inputs.stream().map(schema.withRowColumns()::require).toList(),
                deleted,
                assigned,
                inserted.isEmpty()
                        ? null
                        : new Edit.Insertion(rows, read.header().nextFieldId()));
    }

    /** Removes the files of a share that will never be committed. */
    public void discard(TableContext context) {
        assigned.values().forEach(cells -> CellWriter.discard(context, cells));
    }

    private void checkFits(TableContext context, RootContent read) {
        context.checkOwns(table, "edit");
        if (version != read.root().version()) {
            throw new InvalidInputException("An edit was made for version %d, not for version %d."
                    .formatted(version, read.root().version()));
        }
        BiConsumer<Long, RowSet> check = (fragmentId, rows) ->
                Addresses.check(version, fragmentId, read.storage().load(rows), read.fragment(fragmentId));
        deleted.forEach(check);
        assigned.values().forEach(written -> written.forEach(cells -> check.accept(cells.fragmentId(), cells.rows())));
    }

    private static Operation operation(boolean deletes, boolean assigns, boolean inserts) {
        if (inserts) {
            return deletes || assigns ? Operation.MERGE : Operation.APPEND;
        }
        if (assigns) {
            return deletes ? Operation.MERGE : Operation.UPDATE;
        }
        return Operation.DELETE;
    }
}
