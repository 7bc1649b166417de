package dev.sarissa.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.InvalidInputException;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Files of several buffers, chunks and batches, which are parsed on one thread and converted on another. */
class LongInputTest {
    private static final int ROWS = 50_000;

    private static String lines(IntFunction<String> line) {
        return IntStream.range(0, ROWS).mapToObj(line).collect(Collectors.joining("\n"));
    }

    @Test
    void quotedFieldsKeepTheirTextAndTheirLinesWhereverABufferEnds() throws IOException {
        String text = "id,text\n" + lines(i -> i + ",\"a \"\"" + "b".repeat(i % 23) + "\"\",\r\nc\"");

        assertThat(LoadedRows.text(text).rows())
                .isEqualTo(lines(i -> "[" + i + ",'a \\'" + "b".repeat(i % 23) + "\\',\\r\\nc']")
                        .lines()
                        .toList());
        assertThatThrownBy(() -> LoadedRows.text(text + "\n1,\"open"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("line " + (2 * ROWS + 2), "never closed");
    }

    @Test
    void aValueThatDoesNotFitNamesItsOwnLineAndNotTheParsers() {
        String csv = "n,text\n" + lines(i -> (i == 30_000 ? "300" : "1") + ",some words");
        String json = lines(i -> "{\"n\": " + (i == 30_000 ? "300" : "1") + ", \"text\": \"some words\"}");

        assertThatThrownBy(() -> LoadedRows.into("n TINYINT, text VARCHAR", csv))
                .hasMessageContaining("line 30002:");
        assertThatThrownBy(() -> LoadedRows.into("n TINYINT, text VARCHAR", json))
                .hasMessageContaining("line 30001:");
    }

    @Test
    void aKeyThatComesTwiceIsRefusedAtAnyDepth() {
        String text = lines(i -> "{\"s\": {\"a\": 1}}") + "\n{\"s\": {\"a\": null, \"a\": null}}";

        assertThatThrownBy(() -> LoadedRows.text(text)).hasMessageContainingAll("line 50001:", "Duplicate field 'a'");
    }

    @Test
    void everySpellingOfADoubleIsReadAsTheNearestOne() throws IOException {
        SplittableRandom random = new SplittableRandom(9);
        List<String> numbers = new ArrayList<>(List.of(".5", "5.", "-0.0", "4.9e-324", "1.7976931348623157E308"));
        while (numbers.size() < 20_000) {
            numbers.add(Double.toString(Double.longBitsToDouble(random.nextLong(0x7ffL << 52))));
            numbers.add(BigDecimal.valueOf(random.nextLong() / 100, random.nextInt(3, 30))
                    .toPlainString());
        }

        List<String> rows = LoadedRows.text("x\n" + String.join("\n", numbers), "--type", "x=DOUBLE")
                .rows();

        assertThat(rows.stream()
                        .map(row -> Double.valueOf(row.substring(1, row.length() - 1)))
                        .toList())
                .isEqualTo(numbers.stream().map(Double::valueOf).toList());
    }
}
