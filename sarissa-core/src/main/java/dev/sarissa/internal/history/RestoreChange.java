package dev.sarissa.internal.history;

import static java.util.Objects.requireNonNull;

import dev.sarissa.ConflictException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.commit.Change;
import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.commit.Operation;
import dev.sarissa.internal.computed.ColumnGraph;
import dev.sarissa.internal.computed.RestoredStates;
import dev.sarissa.internal.computed.StateWriter;
import dev.sarissa.internal.context.TableContext;
import dev.sarissa.internal.lineage.Placement;
import dev.sarissa.internal.metadata.Effect;
import dev.sarissa.internal.metadata.Header;
import dev.sarissa.internal.metadata.RootContent;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.Patch;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.model.Values;
import dev.sarissa.internal.write.Patches;
import dev.sarissa.internal.write.SchemaChanges;
import dev.sarissa.types.ColumnTypes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Lays the files of an earlier version over some columns, and gives them back their definitions and states.
 *
 * @param version the restored one
 * @param planned the version that the plans are for
 * @param fieldIds the columns that the plans rest on
 */
record RestoreChange(
        long version,
        RootContent planned,
        List<RestoredColumn> columns,
        List<Integer> fieldIds,
        List<FragmentPlan> plans)
        implements Change {
    /** What happens to each column in one fragment. */
    record FragmentPlan(long fragmentId, List<CellsPlan> columns) {}

    /**
     * What happens to one column in one fragment.
     *
     * @param values what the written rows had. Those that it leaves out had never been written
     * @param changed the written rows that get another value
     * @param states of all rows; null if the column was not computed
     */
    record CellsPlan(
            List<Values> values,
            RowSet written,
            RowSet changed,
            @Nullable CellMarks states) {}

    @Override
    public Operation operation() {
        return Operation.RESTORE_COLUMNS;
    }

    @Override
    public String detail() {
        return "%s from version %d"
                .formatted(
                        columns.stream()
                                .map(column -> Objects.requireNonNullElse(
                                                planned.schema().find(column.id()), column.earlier())
                                        .name())
                                .collect(Collectors.joining(", ")),
                        version);
    }

    @Override
    public Effect applyTo(Draft draft) {
        checkPlanHolds(draft);
        Map<Integer, Integer> ids = new HashMap<>();
        columns.forEach(
                column -> ids.put(column.id(), column.isDropped() ? bringBack(draft, column.earlier()) : column.id()));
        Map<Integer, Long> stamps = new HashMap<>();
        IntToLongFunction stampOfField = fieldId -> stamps.computeIfAbsent(fieldId, draft::newStamp);
        columns.forEach(column -> define(draft, column, ids, stampOfField));
        checkNoCycle(draft, ids.values());
        List<Integer> targets = columns.stream()
                .map(column -> requireNonNull(ids.get(column.id())))
                .toList();
        StateWriter states = new StateWriter(draft, Set.copyOf(targets));
        Effect effect = Effect.NONE;
        for (FragmentPlan plan : plans) {
            effect = effect.plus(apply(draft, plan, targets, states, stampOfField));
        }
        return effect;
    }

    private void checkPlanHolds(Draft draft) {
        if (version < draft.header().retention().floor()) {
            TableContext.checkRetained(version, draft.header(), draft.tags().tree());
        }
        Header then = planned.header();
        if (draft.header().epoch() != then.epoch()
                || draft.header().rewrites() != then.rewrites()
                || !draft.header().schema().equals(then.schema())
                || !fieldIds.stream().allMatch(id -> Objects.equals(draft.pointer(id), planned.pointer(id)))) {
            throw new ConflictException(
                    "Others keep writing or compacting the columns to restore, or their inputs. Nothing was changed. Stop the jobs that write them, and restore again.");
        }
    }

    /** It gets a new id. Under its old one, the values that fragments were born with would show again where patches had replaced them. */
    private static int bringBack(Draft draft, Column column) {
        int id = SchemaChanges.addBack(draft, ColumnTypes.nullable(column.field()));
        // Its definition has stamps of the old column, and what is written from now on has to come after those.
        draft.newStampAbove(id, column.definition().getRevision());
        Column added = requireNonNull(draft.schema().find(id));
        draft.setSchema(
                draft.schema().with(added.withIndexes(column.indexes()::contains)),
                draft.header().nextFieldId());
        return id;
    }

    private static void define(
            Draft draft, RestoredColumn column, Map<Integer, Integer> ids, IntToLongFunction stampOfField) {
        Column now = requireNonNull(draft.schema().find(requireNonNull(ids.get(column.id()))));
        RestoredStates states = column.states();
        if (states == null && now.isComputed()) {
            draft.dropMarks(now.id());
            draft.setSchema(
                    draft.schema().with(now.withoutDefinition()), draft.header().nextFieldId());
        } else if (states != null
                && (states.changesDefinition()
                        || column.sources()
                                .anyMatch(id -> !ids.getOrDefault(id, id).equals(id)))) {
            draft.setSettledBelow(now.id(), 0);
            draft.setSchema(
                    draft.schema().with(now.withDefinition(states.definition(stampOfField.applyAsLong(now.id()), ids))),
                    draft.header().nextFieldId());
        }
    }

    private void checkNoCycle(Draft draft, Collection<Integer> restored) {
        for (int fieldId : restored) {
            Column column = requireNonNull(draft.schema().find(fieldId));
            if (new ColumnGraph(draft)
                    .reaches(ColumnGraph.ids(column.definition().getFunction().getInputsList()), fieldId)) {
                throw new InvalidInputException(
                        "In version %d, '%s' was computed from a column that is now computed from it. Restore both together."
                                .formatted(version, column.name()));
            }
        }
    }

    private static Effect apply(
            Draft draft, FragmentPlan plan, List<Integer> targets, StateWriter states, IntToLongFunction stampOfField) {
        long id = plan.fragmentId();
        Fragment fragment = requireNonNull(draft.fragment(id));
        Map<Integer, RoaringBitmap> written = new HashMap<>();
        Map<Integer, RoaringBitmap> changed = new HashMap<>();
        for (int i = 0; i < targets.size(); i++) {
            written.put(
                    targets.get(i), draft.storage().load(plan.columns().get(i).written()));
            changed.put(
                    targets.get(i), draft.storage().load(plan.columns().get(i).changed()));
        }
        long staleCells = states.inputsWritten(id, fragment, written, changed);
        for (int i = 0; i < targets.size(); i++) {
            CellsPlan cells = plan.columns().get(i);
            if (cells.written().count() > 0) {
                fragment = lay(draft, targets.get(i), id, fragment, cells, stampOfField.applyAsLong(targets.get(i)));
            }
            if (cells.states() != null) {
                states.replace(targets.get(i), id, fragment, cells.states());
            }
        }
        // Rows may have been deleted since the plan.
        int rows = RoaringBitmap.andNotCardinality(
                RoaringBitmap.or(written.values().iterator()), draft.storage().load(fragment.deleted()));
        return new Effect(rows, rows == 0 ? 0 : 1, 0, staleCells);
    }

    /** Returns the fragment as it is then. */
    private static Fragment lay(
            Draft draft, int fieldId, long fragmentId, Fragment fragment, CellsPlan cells, long stamp) {
        RoaringBitmap unwritten = draft.storage().load(cells.written()).clone();
        List<Patch> patches = new ArrayList<>();
        for (Values values : cells.values()) {
            Placement placement = new Placement(
                    fragmentId,
                    draft.storage().load(values.rows()),
                    draft.storage().load(values.fileRows()));
            unwritten.andNot(placement.rows());
            patches.add(Patch.update(stamp, placement.toValues(values.column(), rows -> draft.store(rows.clone()))));
        }
        if (!patches.isEmpty()) {
            Patches.add(draft, fieldId, fragmentId, fragment, patches);
        }
        return unwritten.isEmpty()
                ? fragment
                : Patches.clear(draft, fieldId, fragmentId, fragment, Patch.clear(stamp, draft.store(unwritten)));
    }
}
