package dev.sarissa.internal.filter;

import dev.sarissa.internal.object.Bounds;
import java.util.BitSet;
import java.util.Set;
import java.util.function.IntFunction;

/** Swaps TRUE and FALSE, and leaves NULL. */
final class Not extends Expression {
    private static final long serialVersionUID = 1;

    private final Expression operand;

    Not(Expression operand) {
        this.operand = operand;
    }

    @Override
    void keep(boolean truth, Cells cells, BitSet rows) {
        operand.keep(!truth, cells, rows);
    }

    @Override
    boolean mayBe(boolean truth, IntFunction<Bounds> bounds) {
        return operand.mayBe(!truth, bounds);
    }

    @Override
    void collectFieldIds(Set<Integer> ids) {
        operand.collectFieldIds(ids);
    }
}
