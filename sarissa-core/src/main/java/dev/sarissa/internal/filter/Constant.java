package dev.sarissa.internal.filter;

import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** TRUE, FALSE or NULL. */
final class Constant extends Expression {
    static final Constant TRUE = new Constant(true);
    static final Constant FALSE = new Constant(false);
    static final Constant NULL = new Constant(null);

    private static final long serialVersionUID = 1;

    private final @Nullable Boolean value;

    private Constant(@Nullable Boolean value) {
        this.value = value;
    }

    private boolean is(boolean truth) {
        return value != null && value == truth;
    }

    @Override
    void keep(boolean truth, FilterBatch batch, BitSet rows) {
        if (!is(truth)) {
            rows.clear();
        }
    }

    @Override
    PruningRule pruningRule(boolean truth) {
        return is(truth) ? new PruningRule.All(List.of()) : new PruningRule.Any(List.of());
    }

    @Override
    void collectFieldIds(Set<Integer> ids) {}
}
