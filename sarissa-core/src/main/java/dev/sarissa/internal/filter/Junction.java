package dev.sarissa.internal.filter;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * AND or OR, of any number of operands. An operand is evaluated only for the rows that are still undecided.
 *
 * @param unanimous the value that it has only if all operands have it: TRUE for AND, FALSE for OR
 */
record Junction(boolean unanimous, List<Expression> operands) implements Expression {
    /** Puts the operands that the core evaluates alone first, so that the provider sees the fewest rows. */
    static Expression of(boolean unanimous, List<Expression> given) {
        if (given.size() == 1) {
            return given.get(0);
        }
        List<Expression> operands = new ArrayList<>();
        List<SqlCondition> sql = new ArrayList<>();
        for (Expression outer : given) {
            for (Expression operand :
                    outer instanceof Junction inner && inner.unanimous == unanimous ? inner.operands : List.of(outer)) {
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
    public void keep(boolean truth, FilterBatch batch, BitSet rows) {
        if (truth == unanimous) {
            for (int i = 0; i < operands.size() && !rows.isEmpty(); i++) {
                operands.get(i).keep(truth, batch, rows);
            }
            return;
        }
        BitSet undecided = (BitSet) rows.clone();
        for (int i = 0; i < operands.size() && !undecided.isEmpty(); i++) {
            BitSet decided = (BitSet) undecided.clone();
            operands.get(i).keep(truth, batch, decided);
            undecided.andNot(decided);
        }
        rows.andNot(undecided);
    }

    @Override
    public PruningRule pruningRule(boolean truth) {
        List<PruningRule> parts =
                operands.stream().map(operand -> operand.pruningRule(truth)).toList();
        return new PruningRule.Group(truth == unanimous, parts);
    }

    @Override
    public void collectFieldIds(Set<Integer> ids) {
        operands.forEach(operand -> operand.collectFieldIds(ids));
    }

    @Override
    public boolean needsProvider() {
        return !operands.isEmpty() && operands.get(operands.size() - 1).needsProvider();
    }
}
