package dev.sarissa.internal.filter;

import dev.sarissa.InvalidInputException;
import dev.sarissa.internal.metadata.model.Column;
import dev.sarissa.spi.FilterProvider;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * A condition that the core cannot read, and leaves to the {@link FilterProvider}. That sees only the rows which are
 * still undecided, so {@code kind = 'number' AND value::INT > 3} never fails on a row of another kind.
 *
 * @param sql in parentheses, so that it can be joined with others
 */
record SqlCondition(String sql, List<Reference> columns) implements Expression {
    static final String NEEDS_MODULE =
            "Functions, arithmetic and other SQL need the module sarissa-sql on the class path.";

    SqlCondition {
        columns = columns.stream().distinct().toList();
        Map<String, String> names = new HashMap<>();
        for (Reference column : columns) {
            String twin = names.put(column.name().toLowerCase(Locale.ROOT), column.name());
            if (twin != null) {
                throw new InvalidInputException(
                        "SQL cannot tell '%s' from '%s'. Rename one of them.".formatted(twin, column.name()));
            }
        }
    }

    static SqlCondition of(String sql, List<Column> columns) {
        return new SqlCondition(
                "(" + sql + "\n)",
                columns.stream().map(column -> Reference.to(column, List.of())).toList());
    }

    /** Several conditions as one, so that a long list of them costs one call for each batch. */
    static SqlCondition join(String operator, List<SqlCondition> parts) {
        return new SqlCondition(
                parts.stream().map(part -> part.sql).collect(Collectors.joining(" " + operator + " ", "(", ")")),
                parts.stream().flatMap(part -> part.columns.stream()).toList());
    }

    /** The provider on the class path, if there is one. */
    static @Nullable FilterProvider provider() {
        return Loaded.PROVIDER;
    }

    SqlCondition negated() {
        return new SqlCondition("(NOT " + sql + ")", columns);
    }

    @Override
    public void keep(boolean truth, FilterBatch batch, BitSet rows) {
        FilterProvider provider = provider();
        if (provider == null) {
            throw new InvalidInputException("This worker cannot evaluate the scan's filter. " + NEEDS_MODULE);
        }
        try (VectorSchemaRoot undecided = batch.copy(columns, rows)) {
            BitSet passed = provider.matches(truth ? sql : negated().sql, undecided);
            PrimitiveIterator.OfInt positions =
                    IntStream.range(0, undecided.getRowCount()).iterator();
            FilterBatch.retain(rows, row -> passed.get(positions.nextInt()));
        }
    }

    @Override
    public PruningRule pruningRule(boolean truth) {
        return new PruningRule.Group(true, List.of());
    }

    @Override
    public void collectFieldIds(Set<Integer> ids) {
        columns.forEach(column -> ids.add(column.fieldId()));
    }

    @Override
    public boolean needsProvider() {
        return true;
    }

    /** Searching the class path takes a few milliseconds, which a plain filter is spared. */
    private static final class Loaded {
        static final @Nullable FilterProvider PROVIDER = ServiceLoader.load(
                        FilterProvider.class, SqlCondition.class.getClassLoader())
                .findFirst()
                .orElse(null);
    }
}
