package dev.sarissa.internal.computed;

import static java.util.Objects.requireNonNull;

import dev.sarissa.internal.lineage.Kin;
import dev.sarissa.internal.metadata.Content;
import dev.sarissa.internal.metadata.model.CellMarks;
import dev.sarissa.internal.metadata.model.Fragment;
import dev.sarissa.internal.metadata.model.RowSet;
import dev.sarissa.internal.metadata.proto.TaggedProtos.ColumnDefinition;
import dev.sarissa.internal.metadata.proto.TaggedProtos.NamedField;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.roaringbitmap.RoaringBitmap;

/** The definition and the states that a computed column gets when it is taken back to an earlier version. */
public final class RestoredStates {
    private final ColumnCells earlier;
    private final ColumnDefinition current;
    private final ColumnCells later;

    /** {@code fieldId} is the column's in {@code content}, or negative if it has been dropped. */
    public RestoredStates(ColumnCells earlier, Content content, int fieldId) {
        this.earlier = earlier;
        ColumnCells recorded = ColumnCells.of(content, fieldId);
        current = recorded == null ? ColumnDefinition.getDefaultInstance() : recorded.definition();
        later = recorded == null ? new ColumnCells(content, fieldId, earlier.definition()) : recorded;
    }

    /** Whether the definition is to be another. The layers of every fragment that the earlier version lacks then tell other states. */
    public boolean changesDefinition() {
        UnaryOperator<ColumnDefinition> undated = definition ->
                definition.toBuilder().clearRevision().clearFunctionRevision().build();
        return !undated.apply(earlier.definition()).equals(undated.apply(current));
    }

    /**
     * The earlier definition, as a change with this stamp records it. Its baselines and its filter's revision stay, so a fragment
     * that nothing has touched since needs no visit.
     *
     * @param newIds for the columns that come back from a drop in the same change
     */
    public ColumnDefinition definition(long stamp, Map<Integer, Integer> newIds) {
        ColumnDefinition.Builder next =
                earlier.definition().toBuilder().setRevision(stamp).setFunctionRevision(stamp);
        Consumer<NamedField.Builder> renumber = field -> field.setId(newIds.getOrDefault(field.getId(), field.getId()));
        next.getFunctionBuilder().getInputsBuilderList().forEach(renumber);
        next.getFunctionBuilder().getOutputsBuilderList().forEach(renumber);
        if (next.hasFilter()) {
            next.getFilterBuilder().getColumnsBuilderList().forEach(renumber);
        }
        return next.build();
    }

    public List<Integer> inputs() {
        return ColumnGraph.ids(earlier.definition().getFunction().getInputsList());
    }

    public List<Integer> filterColumns() {
        return ColumnGraph.ids(earlier.definition().getFilter().getColumnsList());
    }

    /**
     * The states of a fragment's cells.
     *
     * @param kin the rows that the earlier version had. The others keep their states, unless another function computed them
     * @param inputsChanged those of them in which an input has another value than then
     * @param filterWritten those in which a column of the filter has been written since
     * @param returning the dropped columns that come back in the same change, with no values in the other rows
     */
    public CellMarks of(
            long fragmentId,
            Fragment fragment,
            List<Kin> kin,
            RoaringBitmap inputsChanged,
            RoaringBitmap filterWritten,
            Set<Integer> returning) {
        CellStates states = later.states(fragmentId, fragment);
        if (!meansTheSame() || !Collections.disjoint(returning, inputs())) {
            states.outdate(fragment.rows());
        }
        if (!current.getFilter().equals(earlier.definition().getFilter())
                || !Collections.disjoint(returning, filterColumns())) {
            states.excluded.clear();
        }
        for (Kin rows : kin) {
            Fragment source = requireNonNull(earlier.content().fragment(rows.earlierId()));
            states.forget(rows.rows());
            states.add(earlier.states(rows.earlierId(), source).moved(rows::now));
        }
        states.inputChanged(inputsChanged);
        states.excluded.andNot(filterWritten);
        return states.toMarks(0, RowSet::of);
    }

    /** Only {@code keep_values} can have changed the function in between. */
    private boolean meansTheSame() {
        return current.getAdopted().equals(earlier.definition().getAdopted())
                && current.getOutdated().equals(earlier.definition().getOutdated())
                && current.hasFunction()
                && ColumnGraph.ids(current.getFunction().getInputsList()).equals(inputs());
    }
}
