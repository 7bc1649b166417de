package dev.sarissa.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** The rows of docs/limits.md. Tests take their numbers from here, so the page cannot differ from the code. */
public final class LimitsPage {
    private static final Pattern NUMBER = Pattern.compile("(\\d+(?:,\\d{3})*)(?: ([KMG])iB)?");

    private LimitsPage() {}

    /** A row. Its test is written {@code Class.method}, or {@code module.function} in Python. */
    public record Row(String limit, String value, String test) {}

    public static List<Row> rows() {
        try {
            return Files.readAllLines(Path.of("../docs/limits.md")).stream()
                    .filter(line -> line.startsWith("| ") && !line.startsWith("| Limit ") && !line.startsWith("| --"))
                    .map(line -> line.split(" ?\\| ?", -1))
                    .map(cells -> new Row(cells[1], cells[2], cells[4].replace("`", "")))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The numbers in a limit's value, in order. */
    public static List<Long> numbers(String limit) {
        List<Row> found = rows().stream().filter(row -> row.limit.equals(limit)).toList();
        assertThat(found).as("the rows for '%s'", limit).hasSize(1);
        return NUMBER.matcher(found.get(0).value)
                .results()
                .map(number -> Long.parseLong(number.group(1).replace(",", ""))
                        << (number.group(2) == null ? 0 : 10 * " KMG".indexOf(number.group(2))))
                .toList();
    }

    public static long value(String limit) {
        return numbers(limit).get(0);
    }

    /** Checks that a call takes the limit's value, and refuses one more in words that have the number. */
    public static void assertMax(String limit, LongConsumer call) {
        assertMax(value(limit), call);
    }

    /** The same for both ends of a value that is written "A to B". */
    public static void assertRange(String limit, LongConsumer call) {
        List<Long> ends = numbers(limit);
        call.accept(ends.get(0));
        if (ends.get(0) > 0) {
            assertRefused(ends.get(0).toString(), () -> call.accept(ends.get(0) - 1));
        }
        assertMax(ends.get(1), call);
    }

    private static void assertMax(long max, LongConsumer call) {
        call.accept(max);
        assertRefused(Long.toString(max), () -> call.accept(max + 1));
    }

    /** Commas between digits are ignored. */
    public static void assertRefused(String words, ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOf(InvalidInputException.class)
                .satisfies(refusal -> assertThat(refusal.getMessage().replaceAll("(?<=\\d),(?=\\d)", ""))
                        .contains(words));
    }
}
