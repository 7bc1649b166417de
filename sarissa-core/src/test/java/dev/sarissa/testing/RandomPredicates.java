package dev.sarissa.testing;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded predicates over a column of every comparable type, with edge values, and a struct {@code st}. */
public final class RandomPredicates {
    private static final List<String> OPERATORS = words("=|!=|<>|<|<=|>|>=");

    private static final List<String> NUMBERS = words("0|1|-1|2|2.5|-2.5|0.1|0.10|127|128|-128|-129|255|256|65535"
            + "|16777217|2147483647|2147483648|-2147483649|4294967295|9223372036854775807|9223372036854775808"
            + "|-9223372036854775808|-9223372036854775809|18446744073709551615|18446744073709551616|99999999.99|.5");
    private static final List<String> FLOATS = words("0|-0.0|1|0.1|1e-1|-1|2.5|16777217|16777216|1e300|-1e300|1e-320"
            + "|3.4e38|'NaN'|'Infinity'|'-inf'|'nan'::DOUBLE|0.3|9007199254740992");
    private static final String LONG_TEXT = "a".repeat(32);
    private static final List<String> STRINGS = words("''|'a'|'ab'|'abc'|'b'|'A'|'a%'|'a_c'|'it''s'|'a\\c'|'\u00e9'"
            + "|'a\u00e9c'|'\uffee'|'\ud83d\ude00'|'a\ud83d\ude00c'|'abab'|'" + LONG_TEXT + "'|'" + LONG_TEXT + "b'|'"
            + LONG_TEXT + "c'");
    private static final List<String> BLOBS =
            words("''|'a'|'\\x00'|'a\\x00'|'\\x7F'|'\\x80'|'\\xFF'|'\\xFF\\xFF'|'" + "\\xFF".repeat(33) + "'");
    private static final List<String> DATES = words("'1970-01-01'|'1969-12-31'|'2024-02-29'|'2024-03-01'|'1700-01-01'");
    private static final List<String> SECONDS = words("'1970-01-01 00:00:00'|'1969-12-31 23:59:59'|'2024-02-29'"
            + "|'2024-02-29 12:30:00'|'2024-02-29T14:30:00+02:00'|'2024-03-01 00:00:00Z'");
    private static final List<String> MICROS =
            both(SECONDS, words("'2024-02-29 12:30:00.000001'|'1969-12-31 23:59:59.5'"));
    private static final List<String> TYPED_MOMENTS = words(
            "DATE '2024-02-29'|DATE '1970-01-01'"
                    + "|TIMESTAMP '2024-02-29 12:30:00'|TIMESTAMP '1969-12-31 23:59:59.5'|TIMESTAMP '2024-02-29 12:30:00.000001'");
    private static final List<String> TIMES = words("'00:00:00'|'12:30:00'|'12:30:00.5'|'23:59:59.999999'");
    private static final List<String> HALVES =
            words("0|-0.0|1|-1|2.5|0.5|65504|-65504|5.9604644775390625e-8|'NaN'|'Infinity'|'-inf'");
    private static final List<String> PAIRS = words("'ab'|'a\\x00'|'\\x00\\x00'|'\\x7F\\xFF'|'\\x80a'|'\\xFF\\xFF'");
    private static final List<String> SPANS =
            words("'0 seconds'|'1 millisecond'|'-1 millisecond'|'1500 milliseconds'|'100 hours'");
    private static final List<String> BOOLEANS = words("TRUE|FALSE");

    /** A column holds those of {@code values} that fit its type. Columns of one group are compared with each other. */
    public record Spec(String name, String type, String group, List<String> values, List<String> literals) {
        Spec(String name, String type, String group, List<String> values) {
            this(name, type, group, values, values);
        }
    }

    public static final List<Spec> SPECS = List.of(
            new Spec("i8", "TINYINT", "number", NUMBERS),
            new Spec("u8", "UTINYINT", "number", NUMBERS),
            new Spec("i16", "SMALLINT", "number", NUMBERS),
            new Spec("u16", "USMALLINT", "number", NUMBERS),
            new Spec("i32", "INTEGER", "number", NUMBERS),
            new Spec("u32", "UINTEGER", "number", NUMBERS),
            new Spec("i64", "BIGINT", "number", NUMBERS),
            new Spec("u64", "UBIGINT", "number", NUMBERS),
            new Spec("d10", "DECIMAL(10, 2)", "number", NUMBERS),
            new Spec("d30", "DECIMAL(30, 4)", "number", NUMBERS),
            new Spec("d31", "DECIMAL(31, 4)", "number", NUMBERS),
            new Spec("f32", "FLOAT", "number", FLOATS),
            new Spec("f64", "DOUBLE", "number", FLOATS),
            new Spec("s", "VARCHAR", "text", STRINGS),
            new Spec("t", "VARCHAR", "text", STRINGS),
            new Spec("bin", "BLOB", "blob", BLOBS, both(BLOBS, words("X'ff'|X'6100'"))),
            new Spec("b", "BOOLEAN", "boolean", BOOLEANS),
            new Spec("c", "BOOLEAN", "boolean", BOOLEANS),
            new Spec("d", "DATE", "moment", DATES, both(DATES, TYPED_MOMENTS)),
            new Spec("ts_s", "TIMESTAMP_S", "moment", SECONDS, both(SECONDS, TYPED_MOMENTS)),
            new Spec("ts", "TIMESTAMP", "moment", MICROS, both(MICROS, TYPED_MOMENTS)),
            new Spec("ts_ns", "TIMESTAMP_NS", "moment", MICROS, both(MICROS, TYPED_MOMENTS)),
            new Spec("tz", "TIMESTAMPTZ", "zoned", MICROS, both(MICROS, words("TIMESTAMPTZ '2024-02-29 13:30:00+01'"))),
            new Spec("tm", "TIME", "time", TIMES, both(TIMES, words("TIME '12:30:00'"))),
            new Spec("f16", "FLOAT", "number", HALVES, both(HALVES, FLOATS)),
            new Spec("d76", "DECIMAL(30, 4)", "number", NUMBERS),
            new Spec("ls", "VARCHAR", "text", STRINGS),
            new Spec("lbin", "BLOB", "blob", BLOBS),
            new Spec("pair", "BLOB", "blob", PAIRS, both(PAIRS, BLOBS)),
            new Spec("d_ms", "DATE", "moment", DATES, both(DATES, TYPED_MOMENTS)),
            new Spec("tm_s", "TIME", "time", words("'00:00:00'|'12:30:00'|'23:59:59'"), TIMES),
            new Spec("tm_ms", "TIME", "time", words("'00:00:00'|'12:30:00.5'|'23:59:59.999'"), TIMES),
            new Spec("span_ms", "INTERVAL", "span", SPANS, words("NULL")),
            new Spec("span_ns", "INTERVAL", "span", both(SPANS, words("'1 microsecond'")), words("NULL")));

    private static final List<Spec> FIELDS =
            List.of(new Spec("st.x", "", "number", NUMBERS), new Spec("st.inner_.y", "", "text", STRINGS));

    private final SplittableRandom random;

    public RandomPredicates(SplittableRandom random) {
        this.random = random;
    }

    public String predicate(int depth) {
        if (depth == 0) {
            return test();
        }
        String left = predicate(depth - 1);
        String right = predicate(random.nextInt(depth));
        return switch (random.nextInt(5)) {
            case 0 -> left + " AND " + right;
            case 1 -> left + " or " + right;
            case 2 -> "NOT " + left;
            case 3 -> "NOT (" + left + " OR " + right + ")";
            default -> "not (" + left + " AND " + right + ")";
        };
    }

    private String test() {
        List<Spec> all = both(SPECS, FIELDS);
        Spec spec = pick(all);
        String not = random.nextBoolean() ? " NOT" : "";
        // DuckDB reads a string as the widest type in a list, so a list has either strings or typed literals.
        boolean strings = pick(spec.literals()).startsWith("'");
        List<String> listed = spec.literals().stream()
                .filter(literal -> literal.startsWith("'") == strings)
                .toList();
        return switch (random.nextInt(12)) {
            case 0 -> spec.name() + " IS" + not + " NULL";
            case 1, 2 ->
                spec.name() + not + " IN ("
                        + Stream.generate(() -> literal(listed))
                                .limit(random.nextInt(1, 7))
                                .collect(Collectors.joining(", "))
                        + ")";
            case 3 -> spec.name() + not + " BETWEEN " + literal(listed) + " AND " + literal(listed);
            case 4 -> literal(spec.literals()) + " " + pick(OPERATORS) + " " + spec.name();
            case 5, 6 ->
                spec.name() + " " + pick(OPERATORS) + " "
                        + pick(all.stream()
                                        .filter(other -> other.group().equals(spec.group()))
                                        .toList())
                                .name();
            case 7 -> pick(words("s|ls|st.inner_.y")) + not + " LIKE " + pattern();
            case 8 -> pick(words("b|(c)|TRUE|FALSE|NULL|b IS TRUE|c IS NOT FALSE|st IS NULL|1 < 2|2 IN (i8, u8)"));
            default -> spec.name() + " " + pick(OPERATORS) + " " + literal(spec.literals());
        };
    }

    private String pattern() {
        List<String> parts = words("%|%|%|_|_|a|a|b|c|ab|\u00e9|\ud83d\ude00|\\|!%|!_");
        return Stream.generate(() -> pick(parts)).limit(random.nextInt(5)).collect(Collectors.joining("", "'", "'"))
                + (random.nextBoolean() ? " ESCAPE '!'" : "");
    }

    private String literal(List<String> literals) {
        return random.nextInt(20) == 0 ? "NULL" : pick(literals);
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<String> words(String text) {
        return List.of(text.split("\\|", -1));
    }

    private static <T> List<T> both(List<T> a, List<T> b) {
        return Stream.concat(a.stream(), b.stream()).toList();
    }
}
