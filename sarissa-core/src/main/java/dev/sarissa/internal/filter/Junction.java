package dev.sarissa.internal.filter;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** AND or OR, of any number of operands. An operand is evaluated only for the rows that are still undecided. */
final class Junction extends Expression {
    private static final long serialVersionUID = 1;

    /** The value that it has only if all operands have it: TRUE for AND, FALSE for OR. */
    private final boolean unanimous;

    private final Expression[] operands;

    Junction(boolean unanimous, List<Expression> operands) {
        this.unanimous = unanimous;
        this.operands = operands.stream()
                .flatMap(operand -> operand instanceof Junction inner && inner.unanimous == unanimous
                        ? Arrays.stream(inner.operands)
                        : Stream.of(operand))
                .toArray(Expression[]::new);
    }

    @Override
    void keep(boolean truth, Cells cells, BitSet rows) {
        if (truth == unanimous) {
            for (int i = 0; i < operands.length && !rows.isEmpty(); i++) {
                operands[i].keep(truth, cells, rows);
            }
            return;
        }
        BitSet undecided = (BitSet) rows.clone();
        for (int i = 0; i < operands.length && !undecided.isEmpty(); i++) {
            BitSet decided = (BitSet) undecided.clone();
            operands[i].keep(truth, cells, decided);
            undecided.andNot(decided);
        }
        rows.andNot(undecided);
    }

    @Override
    Condition condition(boolean truth) {
        List<Condition> parts =
                Arrays.stream(operands).map(operand -> operand.condition(truth)).toList();
        return truth == unanimous ? new Condition.All(parts) : new Condition.Any(parts);
    }

    @Override
    void collectFieldIds(Set<Integer> ids) {
        for (Expression operand : operands) {
            operand.collectFieldIds(ids);
        }
    }
}
