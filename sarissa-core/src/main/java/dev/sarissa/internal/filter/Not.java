package dev.sarissa.internal.filter;

import java.util.BitSet;
import java.util.Set;

/** Swaps TRUE and FALSE, and leaves NULL. */
final class Not extends Expression {
    private static final long serialVersionUID = 1;

    private final Expression operand;

    Not(Expression operand) {
        this.operand = operand;
    }

    @Override
    void keep(boolean truth, FilterBatch batch, BitSet rows) {
        operand.keep(!truth, batch, rows);
    }

    @Override
    PruningRule pruningRule(boolean truth) {
        return operand.pruningRule(!truth);
    }

    @Override
    void collectFieldIds(Set<Integer> ids) {
        operand.collectFieldIds(ids);
    }

    @Override
    boolean needsProvider() {
        return operand.needsProvider();
    }
}
