package dev.sarissa.internal.filter;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** AND or OR, of any number of operands. An operand is evaluated only for the rows that are still undecided. */
final class Junction extends Expression {
    private static final long serialVersionUID = 1;

    /** The value that it has only if all operands have it: TRUE for AND, FALSE for OR. */
    private final boolean unanimous;

    private final Expression[] operands;

    private Junction(boolean unanimous, List<Expression> operands) {
        this.unanimous = unanimous;
        this.operands = operands.toArray(Expression[]::new);
    }

    /** Puts the operands that the core evaluates alone first, so that the provider sees the fewest rows. */
    static Expression of(boolean unanimous, List<Expression> given) {
        if (given.size() == 1) {
            return given.get(0);
        }
        List<Expression> operands = new ArrayList<>();
        List<SqlCondition> sql = new ArrayList<>();
        for (Expression outer : given) {
            for (Expression operand : outer instanceof Junction inner && inner.unanimous == unanimous
                    ? List.of(inner.operands)
                    : List.of(outer)) {
                if (operand instanceof SqlCondition condition) {
                    sql.add(condition);
                } else {
                    operands.add(operand);
                }
            }
        }
        if (!sql.isEmpty()) {
            operands.add(SqlCondition.join(unanimous ? "AND" : "OR", sql));
        }
        operands.sort(Comparator.comparing(Expression::needsProvider));
        return operands.size() == 1 ? operands.get(0) : new Junction(unanimous, operands);
    }

    @Override
    void keep(boolean truth, FilterBatch batch, BitSet rows) {
        if (truth == unanimous) {
            for (int i = 0; i < operands.length && !rows.isEmpty(); i++) {
                operands[i].keep(truth, batch, rows);
            }
            return;
        }
        BitSet undecided = (BitSet) rows.clone();
        for (int i = 0; i < operands.length && !undecided.isEmpty(); i++) {
            BitSet decided = (BitSet) undecided.clone();
            operands[i].keep(truth, batch, decided);
            undecided.andNot(decided);
        }
        rows.andNot(undecided);
    }

    @Override
    PruningRule pruningRule(boolean truth) {
        List<PruningRule> parts = Arrays.stream(operands)
                .map(operand -> operand.pruningRule(truth))
                .toList();
        return truth == unanimous ? new PruningRule.All(parts) : new PruningRule.Any(parts);
    }

    @Override
    void collectFieldIds(Set<Integer> ids) {
        for (Expression operand : operands) {
            operand.collectFieldIds(ids);
        }
    }

    @Override
    boolean needsProvider() {
        return operands.length > 0 && operands[operands.length - 1].needsProvider();
    }
}
