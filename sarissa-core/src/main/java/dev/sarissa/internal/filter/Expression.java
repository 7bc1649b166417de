package dev.sarissa.internal.filter;

import java.io.Serializable;
import java.util.BitSet;
import java.util.Set;

/**
 * A typed condition that is TRUE, FALSE or NULL for each row. {@link Expressions} builds them.
 *
 * <p>Both questions below are asked about TRUE or about FALSE. NOT swaps the two, and NULL is whatever is neither.
 */
interface Expression extends Serializable {
    /** Clears those of {@code rows}, which is not empty, for which this condition does not have the value {@code truth}. */
    void keep(boolean truth, FilterBatch batch, BitSet rows);

    /** What holds of every row that gives this expression the value {@code truth}. */
    PruningRule pruningRule(boolean truth);

    void collectFieldIds(Set<Integer> ids);

    /** Whether it is or holds an {@link SqlCondition}. */
    default boolean needsProvider() {
        return false;
    }

    /** A condition on one column. */
    interface OnColumn extends Expression {
        Reference column();

        @Override
        default void collectFieldIds(Set<Integer> ids) {
            ids.add(column().fieldId());
        }
    }
}
