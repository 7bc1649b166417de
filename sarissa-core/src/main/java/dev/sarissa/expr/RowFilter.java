package dev.sarissa.expr;

/**
 * An immutable condition on a row, with SQL's three-valued logic. It stays within what the core prunes by and evaluates
 * itself. Names and types are checked by the call that is given its {@link #sql}.
 */
public final class RowFilter {
    /** Passed by every row. */
    public static final RowFilter TRUE = new RowFilter("TRUE");

    /** Passed by no row. */
    public static final RowFilter FALSE = new RowFilter("FALSE");

    private final String sql;

    /** The AND or OR that joins its outermost parts, or the empty string. */
    private final String operator;

    RowFilter(String sql) {
        this(sql, "");
    }

    private RowFilter(String sql, String operator) {
        this.sql = sql;
        this.operator = operator;
    }

    /** This filter and another. */
    public RowFilter and(RowFilter other) {
        return new RowFilter(under("AND") + " AND " + other.under("AND"), "AND");
    }

    /** This filter or another. */
    public RowFilter or(RowFilter other) {
        return new RowFilter(under("OR") + " OR " + other.under("OR"), "OR");
    }

    /** The opposite, which is NULL where this filter is. */
    public RowFilter not() {
        return new RowFilter("NOT " + under("NOT"));
    }

    /** A chain of one operator gets no parentheses, since a predicate's nesting is limited and a chain's length is not. */
    private String under(String outer) {
        return operator.isEmpty() || operator.equals(outer) ? sql : "(" + sql + ")";
    }

    /** The predicate for {@code Scan.where} and {@code Table.delete}. */
    public String sql() {
        return sql;
    }

    @Override
    public String toString() {
        return sql;
    }
}
