package dev.sarissa.internal.write;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.RowEditor;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.context.ReadVersions;
import dev.sarissa.internal.context.Handles;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.Addresses;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.WrittenCells;
import dev.sarissa.internal.metadata.tree.Entry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletions, assignments and new rows from many workers, as one change.
 *
 * @param nextFieldId the first id of the columns that were added after the read
 * @param inputs the columns that chose the rows or fed the new values
 * @param updates one for each column that is assigned
 */
public record Edit(
        ReadVersions readVersions,
        long startMillis,
        int nextFieldId,
        List<Column> inputs,
        List<Entry<RowSet>> deleted,
        List<Entry<RowSet>> updated,
        List<Update> updates,
        Append inserted)
        implements Change {

    /** Refuses shares that were made for another table or version, or that name rows which the version lacks. */
    public static Edit of(
            TableContext table,
            RootContent read,
            List<String> inputs,
            Collection<RowEditor.Result> results,
            List<WrittenFragment> inserted) {
        ReadVersions readVersions = ReadVersions.of(read.root());
        List<EditShare> shares = results.stream()
                .map(result -> Handles.unwrap(result, EditShare.class))
                .toList();
        long startMillis = readVersions.startMillis(table.environment());
        SortedMap<Integer, List<WrittenCells>> assigned = new TreeMap<>();
        for (EditShare share : shares) {
            table.checkOwns(share.table(), "edit");
            if (share.version() != readVersions.version()) {
                throw new InvalidInputException("An edit was made for version %d, not for version %d."
                        .formatted(share.version(), readVersions.version()));
            }
            startMillis = Math.min(startMillis, share.startMillis());
            share.assigned()
                    .forEach((fieldId, parts) -> assigned.computeIfAbsent(fieldId, id -> new ArrayList<>())
                            .addAll(parts));
        }
        List<Update> updates = new ArrayList<>();
        for (Map.Entry<Integer, List<WrittenCells>> column : assigned.entrySet()) {
            List<Column> output = List.of(requireNonNull(read.schema().find(column.getKey())));
            column.getValue().sort(Comparator.comparingLong(WrittenCells::fragmentId));
            updates.add(new Update(readVersions, startMillis, List.of(), output, column.getValue()));
        }
        return new Edit(
                readVersions,
                startMillis,
                read.header().nextFieldId(),
                inputs.stream().map(read.schema().withRowColumns()::require).toList(),
                checked(read, shares.stream().flatMap(share -> share.deleted().stream())),
                checked(read, shares.stream().flatMap(share -> share.updated().stream())),
                updates,
                WrittenFragment.change(Operation.APPEND, inserted, readVersions.epoch()));
    }

    private static List<Entry<RowSet>> checked(RootContent read, Stream<EditShare.Rows> rowSets) {
        List<Entry<RowSet>> entries = rowSets.sorted(Comparator.comparingLong(EditShare.Rows::fragmentId))
                .map(rows -> new Entry<>(rows.fragmentId(), rows.rows()))
                .toList();
        for (Entry<RowSet> entry : entries) {
            Addresses.check(
                    read.root().version(), entry.key(), read.storage().load(entry.value()), read.fragment(entry.key()));
        }
        return entries;
    }

    @Override
    public Operation operation() {
        if (inserted.count() > 0) {
            return deleted.isEmpty() && updated.isEmpty() ? Operation.APPEND : Operation.MERGE;
        }
        if (updated.isEmpty()) {
            return Operation.DELETE;
        }
        return deleted.isEmpty() ? Operation.UPDATE : Operation.MERGE;
    }

    @Override
    public String detail() {
        return updates.stream().map(Update::detail).collect(Collectors.joining(", "));
    }

    /** Everything is checked before anything is written, or the edit's own patches would pass for another's. */
    @Override
    public Effect applyTo(Draft draft) {
        readVersions.check(draft.header(), operation(), startMillis);
        Set<Column> used = new LinkedHashSet<>(inputs);
        updates.forEach(update -> used.addAll(update.outputs()));
        RowFollower follower = new RowFollower(draft, operation(), readVersions, used);
        Effect effect = Effect.NONE;
        for (Entry<RowSet> rows : updated) {
            effect = effect.plus(new Effect(liveRows(draft, follower, rows), 1));
        }
        if (inserted.count() > 0) {
            // A new row that stands for a deleted one lacks the columns that were added meanwhile.
            draft.schema().columns().stream()
                    .filter(column -> column.id() >= nextFieldId)
                    .forEach(used::add);
        }
        RowFollower replaced = new RowFollower(draft, operation(), readVersions, used);
        for (Entry<RowSet> rows : deleted) {
            if (liveRows(draft, replaced, rows) < rows.value().count() && inserted.count() > 0) {
                throw new ConflictException(
                        "The %s replaces rows of fragment %d that were deleted after version %d. Nothing was changed; run it again on the latest version."
                                .formatted(operation().label(), rows.key(), readVersions.version()));
            }
        }
        updates.forEach(update -> update.applyTo(draft));
        return effect.plus(new Delete(readVersions, startMillis, List.of(), deleted, "").applyTo(draft))
                .plus(inserted.applyTo(draft));
    }

    private static long liveRows(Draft draft, RowFollower follower, Entry<RowSet> rows) {
        RoaringBitmap offsets = draft.storage().load(rows.value());
        return follower.follow(new Placement(rows.key(), offsets, offsets)).stream()
                .mapToLong(now -> now.rows().getCardinality())
                .sum();
    }
}
