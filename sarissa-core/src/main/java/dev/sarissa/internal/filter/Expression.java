package dev.sarissa.internal.filter;

import java.io.Serializable;
import java.util.BitSet;
import java.util.Set;

/**
 * A typed condition that is TRUE, FALSE or NULL for each row. {@link Expressions} builds them.
 *
 * <p>Both questions below are asked about TRUE or about FALSE. NOT swaps the two, and NULL is whatever is neither.
 */
abstract class Expression implements Serializable {
    private static final long serialVersionUID = 1;

    Expression() {}

    /** Clears those of {@code rows}, which is not empty, for which this condition does not have the value {@code truth}. */
    abstract void keep(boolean truth, FilterBatch batch, BitSet rows);

    /** What holds of every row that gives this expression the value {@code truth}. */
    abstract PruningRule pruningRule(boolean truth);

    abstract void collectFieldIds(Set<Integer> ids);

    /** Whether it is or holds an {@link SqlCondition}. */
    boolean needsProvider() {
        return false;
    }
}
