package dev.sarissa.internal.computed;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.commit.Draft;
import dev.sarissa.internal.lineage.Hop;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Keeps the states of computed cells right while a change edits a draft. Whatever alters a column's patches does so
 * inside {@link #edit}, since a fragment with no marks takes its states from those patches.
 */
public final class StateWriter {
    private final Draft draft;
    private final List<ColumnCells> computed;
    private final Set<Integer> read = new HashSet<>();

    /** It keeps the definitions that the draft has now. */
    public StateWriter(Draft draft) {
        this(draft, Set.of());
    }

    /** One that leaves some columns out of what follows from a write, since the change {@linkplain #replace replaces} their states. */
    public StateWriter(Draft draft, Set<Integer> exempt) {
        this.draft = draft;
        computed = draft.schema().computedColumns().stream()
                .filter(column -> !exempt.contains(column.id()))
                .map(column -> new ColumnCells(draft, column.id(), column.definition()))
                .toList();
        for (ColumnCells column : computed) {
            read.addAll(ColumnGraph.ids(column.definition().getFunction().getInputsList()));
            read.addAll(ColumnGraph.ids(column.definition().getFilter().getColumnsList()));
        }
    }

    private @Nullable ColumnCells find(int fieldId) {
        return ColumnCells.of(draft, fieldId);
    }

    /** Changes a column's patches in a fragment, and the states of its cells if it is computed. */
    public void edit(int fieldId, long fragmentId, Fragment fragment, Runnable patches, Consumer<CellStates> edit) {
        ColumnCells column = find(fieldId);
        if (column == null) {
            patches.run();
            return;
        }
        CellStates states = column.states(fragmentId, fragment);
        patches.run();
        edit.accept(states);
        store(column, fragmentId, fragment, states, false);
    }

    /** Gives a fragment's cells in a computed column these states. It must have its patches. */
    public void replace(int fieldId, long fragmentId, Fragment fragment, CellMarks states) {
        store(requireNonNull(find(fieldId)), fragmentId, fragment, CellStates.load(states, draft.storage()), false);
    }

    /** Marks are kept only if they say more than the patches do, or if a search would miss the work without them. */
    private void store(ColumnCells column, long fragmentId, Fragment fragment, CellStates states, boolean settled) {
        states.forget(draft.storage().load(fragment.deleted()));
        boolean needed = !states.sameAs(column.unmarked(fragmentId, fragment))
                || (states.hasWork()
                        && (settled
                                || fragmentId < draft.settled(column.fieldId()).below()));
        CellMarks before = draft.marks(column.fieldId(), fragmentId);
        List<RowSet> stored = before == null
                ? List.of()
                : before.rowSets().filter(RowSet.Stored.class::isInstance).toList();
        draft.setMarks(
                column.fieldId(),
                fragmentId,
                needed ? states.toMarks(column.definition().getRevision(), rows -> reuse(stored, rows)) : null);
    }

    private RowSet reuse(List<RowSet> stored, RoaringBitmap rows) {
        return stored.stream()
                .filter(set -> set.count() == rows.getCardinality()
                        && rows.equals(draft.storage().load(set)))
                .findFirst()
                .orElseGet(() -> draft.store(rows.clone()));
    }

    /** Brings a fragment's marks up to date, as they have to be below the column's {@link Settled} mark. */
    public void settle(ColumnCells column, long fragmentId, Fragment fragment) {
        store(column, fragmentId, fragment, column.states(fragmentId, fragment), true);
    }

    /**
     * Tells the columns that read some others, in their functions or their filters, that those are written. It comes
     * before the {@link #edit} of the written columns, so that a change may give both an input and its result.
     *
     * @param written the rows, by field id
     * @param changed those of them that may have other values than before
     * @return how many cells were up to date, are stale now, and are not written
     */
    public long inputsWritten(
            long fragmentId,
            Fragment fragment,
            Map<Integer, RoaringBitmap> written,
            Map<Integer, RoaringBitmap> changed) {
        if (Collections.disjoint(read, written.keySet())) {
            return 0;
        }
        long staleCells = 0;
        for (ColumnCells column : computed) {
            RoaringBitmap inputs = rowsOf(column.definition().getFunction().getInputsList(), changed);
            RoaringBitmap filtered = rowsOf(column.definition().getFilter().getColumnsList(), written);
            if (!inputs.isEmpty() || !filtered.isEmpty()) {
                CellStates states = column.states(fragmentId, fragment);
                RoaringBitmap uncounted = RoaringBitmap.or(
                        states.stale, states.unexamined, written.getOrDefault(column.fieldId(), new RoaringBitmap()));
                states.inputChanged(inputs);
                states.excluded.andNot(filtered);
                staleCells += RoaringBitmap.andNotCardinality(states.stale, uncounted);
                store(column, fragmentId, fragment, states, false);
            }
        }
        return staleCells;
    }

    private static RoaringBitmap rowsOf(List<NamedField> fields, Map<Integer, RoaringBitmap> rows) {
        return RoaringBitmap.or(fields.stream()
                .flatMap(field -> Stream.ofNullable(rows.get(field.getId())))
                .iterator());
    }

    /**
     * Takes the states of a compaction's sources to one of its outputs, which must have its patches.
     *
     * @param sources as they were before it, by id
     * @param late whether the output's id was reserved, so that a column may settle past it before this lands
     */
    public void carry(Map<Long, Fragment> sources, List<Hop> hops, long outputId, Fragment output, boolean late) {
        for (ColumnCells column : computed) {
            CellStates states = new CellStates();
            for (Hop hop : hops) {
                states.add(column.states(hop.sourceId(), requireNonNull(sources.get(hop.sourceId())))
                        .forward(hop));
            }
            store(column, outputId, output, states, late);
        }
    }

    /** Says that none of a fragment's computed values can be trusted. */
    public void makeStale(long fragmentId, Fragment fragment) {
        for (ColumnCells column : computed) {
            CellStates states = column.states(fragmentId, fragment);
            states.inputChanged(RoaringBitmap.bitmapOfRange(0, fragment.rows()));
            store(column, fragmentId, fragment, states, false);
        }
    }

    /** Removes the marks of a fragment that is gone. */
    public void forget(long fragmentId) {
        computed.forEach(column -> draft.setMarks(column.fieldId(), fragmentId, null));
    }
}
