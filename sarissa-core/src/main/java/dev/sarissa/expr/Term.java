package dev.sarissa.expr;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A column or a value: one side of a comparison. It is immutable. */
public final class Term {
    /** SQL's NULL, with which every comparison is NULL. */
    public static final Term NULL = new Term("NULL");

    private final String sql;

    private Term(String sql) {
        this.sql = sql;
    }

    /** A column by its exact name, or a field of the structs in it. */
    public static Term column(String name, String... fields) {
        return new Term(Stream.concat(Stream.of(name), Stream.of(fields))
                .map(part -> quoted(part, "\""))
                .collect(Collectors.joining(".")));
    }

    /** A boolean. */
    public static Term of(boolean value) {
        return new Term(value ? "TRUE" : "FALSE");
    }

    /** An integer. */
    public static Term of(long value) {
        return new Term(Long.toString(value));
    }

    /** A double, to which a column of narrower floats is widened. */
    public static Term of(double value) {
        String text = Double.toString(value);
        return new Term(Double.isFinite(value) ? text + (text.contains("E") ? "" : "E0") : "DOUBLE '" + text + "'");
    }

    /** An exact number. */
    public static Term of(BigDecimal value) {
        return new Term(value.toPlainString());
    }

    /** A string, or the text of a UUID. */
    public static Term of(String value) {
        return new Term(quoted(value, "'"));
    }

    /** Bytes. */
    public static Term of(byte[] value) {
        return new Term("X'" + HexFormat.of().formatHex(value) + "'");
    }

    /** A date. */
    public static Term of(LocalDate value) {
        return time("DATE", value);
    }

    /** A time of day. */
    public static Term of(LocalTime value) {
        return time("TIME", value);
    }

    /** A timestamp. Against a column that has a time zone, it is in UTC. */
    public static Term of(LocalDateTime value) {
        return time("TIMESTAMP", value);
    }

    /** An instant. Against it, a column that has no time zone is in UTC. */
    public static Term of(Instant value) {
        return time("TIMESTAMPTZ", value.atOffset(ZoneOffset.UTC));
    }

    /** Java puts a plus before a year of over four digits, and SQL does not. */
    private static Term time(String type, Temporal value) {
        return new Term(type + " '" + value.toString().replace("+", "") + "'");
    }

    private static String quoted(String text, String quote) {
        return quote + text.replace(quote, quote + quote) + quote;
    }

    /** {@code IS NULL}, which is never NULL itself. */
    public RowFilter isNull() {
        return new RowFilter(sql + " IS NULL");
    }

    /** {@code =}. */
    public RowFilter equalTo(Term other) {
        return new RowFilter(sql + " = " + other.sql);
    }

    /** {@code <}. */
    public RowFilter lessThan(Term other) {
        return new RowFilter(sql + " < " + other.sql);
    }

    /** {@code <=}. */
    public RowFilter atMost(Term other) {
        return new RowFilter(sql + " <= " + other.sql);
    }

    /** {@code >}. */
    public RowFilter greaterThan(Term other) {
        return new RowFilter(sql + " > " + other.sql);
    }

    /** {@code >=}. */
    public RowFilter atLeast(Term other) {
        return new RowFilter(sql + " >= " + other.sql);
    }

    /** {@code IN}, which is FALSE if the list is empty. */
    public RowFilter in(List<Term> list) {
        return list.isEmpty()
                ? RowFilter.FALSE
                : new RowFilter(
                        list.stream().map(Term::toString).collect(Collectors.joining(", ", sql + " IN (", ")")));
    }

    /** Whether a column's string starts with this text, in which no character is a wildcard. */
    public RowFilter startsWith(String text) {
        return like("", text, "%");
    }

    /** Whether a column's string ends with this text. */
    public RowFilter endsWith(String text) {
        return like("%", text, "");
    }

    /** Whether a column's string has this text in it. */
    public RowFilter contains(String text) {
        return like("%", text, "%");
    }

    private RowFilter like(String before, String text, String after) {
        return new RowFilter(sql + " LIKE " + of(before + text.replaceAll("[!%_]", "!$0") + after) + " ESCAPE '!'");
    }

    @Override
    public String toString() {
        return sql;
    }
}
