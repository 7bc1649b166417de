package dev.sarissa.internal.filter;

import java.util.BitSet;
import java.util.Set;

/** Swaps TRUE and FALSE, and leaves NULL. */
record Not(Expression operand) implements Expression {
    @Override
    public void keep(boolean truth, FilterBatch batch, BitSet rows) {
        operand.keep(!truth, batch, rows);
    }

    @Override
    public PruningRule pruningRule(boolean truth) {
        return operand.pruningRule(!truth);
    }

    @Override
    public void collectFieldIds(Set<Integer> ids) {
        operand.collectFieldIds(ids);
    }

    @Override
    public boolean needsProvider() {
        return operand.needsProvider();
    }
}
