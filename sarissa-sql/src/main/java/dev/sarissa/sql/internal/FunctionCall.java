package dev.sarissa.sql.internal;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A call in a user's expression, and the rules on which functions it may be of. DuckDB's catalog says which functions
 * are volatile, but takes 40 ms to read and misses a few. So they are listed here, and a test holds the lists to it.
 *
 * @param name in lower case
 * @param arguments their syntax trees. In {@code a.f(b)}, the first is {@code a}
 */
record FunctionCall(String name, List<JsonNode> arguments) {
    static final int SIZE_MAX = 1000;

    private static final Pattern OF_THE_ENGINE = Pattern.compile(
            "current_(catalog|connection_id|database|query|query_id|schemas?|setting|transaction_id)|in_search_path"
                    + "|txid_current|getenv|getvariable|(next|curr|set)val|setseed|write_log|stats|vector_type|sleep_ms"
                    + "|pg_sleep|pg_get_(constraint|view)def|format_type|get_block_size|json_serialize_\\w+|__\\w+");
    private static final Pattern CLOCK = Pattern.compile("now|today|ago|transaction_timestamp|current_date"
            + "|(get_current_|current_local)time(stamp)?|pg_conf_load_time|pg_postmaster_start_time");
    private static final Pattern RANDOM = Pattern.compile("random|uuid(v\\d)?|gen_random_uuid");
    private static final Pattern SERIES = Pattern.compile("range|generate_series");
    private static final Pattern SIZE_IS_SECOND = Pattern.compile("repeat|[lr]pad|(list|array)_resize|bitstring");

    /** Refuses what reads or changes DuckDB's settings, catalog or session. */
    void checkSealed() throws SQLException {
        if (OF_THE_ENGINE.matcher(name).matches()) {
            throw new SQLException("an expression sees only its row, so it cannot call " + name + "()");
        }
    }

    /**
     * Refuses what can differ from call to call. The parts of one scan are read at different times and in different
     * processes, and some are read again, so they would disagree about which rows the scan has.
     */
    void checkStable() throws SQLException {
        if (CLOCK.matcher(name).matches() || (name.equals("age") && arguments.size() == 1)) {
            throw new SQLException("a filter cannot read the clock, as " + name + "() does. Write the time as a value");
        }
        if (RANDOM.matcher(name).matches()) {
            throw new SQLException("a filter must always choose the same rows, so it cannot call " + name
                    + "(). For a tenth of them, write hash(_rowid) % 10 = 0");
        }
    }

    /** DuckDB's memory limit does not count the values that functions make, so {@code range(id)} could take all there is. */
    void checkSize() throws SQLException {
        boolean isSeries = SERIES.matcher(name).matches();
        for (int i = 0; i < arguments.size(); i++) {
            if ((isSeries || (i == 1 && SIZE_IS_SECOND.matcher(name).matches())) && !isSmall(arguments.get(i))) {
                throw new SQLException("in a filter, the size that %s() makes must be written as a number of at most %d"
                        .formatted(name, SIZE_MAX));
            }
        }
    }

    private static boolean isSmall(JsonNode argument) {
        String digits = argument.path("literal").path("text").asText();
        return digits.matches("-?\\d{1,9}") && Math.abs(Integer.parseInt(digits)) <= SIZE_MAX;
    }
}
