package dev.sarissa.internal.filter;

import java.util.BitSet;
import java.util.List;
import java.util.Set;

/** TRUE, FALSE or NULL. */
enum Constant implements Expression {
    TRUE,
    FALSE,
    NULL;

    private boolean is(boolean truth) {
        return this == (truth ? TRUE : FALSE);
    }

    @Override
    public void keep(boolean truth, FilterBatch batch, BitSet rows) {
        if (!is(truth)) {
            rows.clear();
        }
    }

    @Override
    public PruningRule pruningRule(boolean truth) {
        return new PruningRule.Group(is(truth), List.of());
    }

    @Override
    public void collectFieldIds(Set<Integer> ids) {}
}
