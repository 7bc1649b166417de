package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.input.CsvRecords.Dialect;
import dev.sarissa.sql.input.CsvRecords.Row;
import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.NumberText;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.TimeText;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the table is in a CSV file, and how it is delimited.
 *
 * @param headerLine the line of the header; 0 if there is none
 * @param names the header's fields, of which some may be empty
 */
record CsvLayout(Dialect dialect, long headerLine, List<String> names) {
    private static final int SAMPLE_ROWS = 200;
    private static final Pattern EXCEL_HINT = Pattern.compile("\"?sep=(.)\"?\\s*", Pattern.CASE_INSENSITIVE);

    static CsvLayout detect(TextFile text, boolean tabs, InputOptions options, Consumer<String> warnings)
            throws IOException {
        Matcher hint;
        try (BufferedReader lines = new BufferedReader(text.open())) {
            hint = EXCEL_HINT.matcher(Objects.requireNonNullElse(lines.readLine(), ""));
        }
        Integer given = options.headerLine();
        long start = given != null && given > 0 ? given : hint.matches() ? 2 : 1;
        String candidates = tabs ? "\t,;|" : ",;\t|";
        if (options.delimiter() != null || hint.matches()) {
            candidates = options.delimiter() != null ? options.delimiter().toString() : hint.group(1);
        }
        List<Sample> samples = new ArrayList<>();
        for (int i = 0; i < candidates.length(); i++) {
            samples.add(Sample.take(text, new Dialect(candidates.charAt(i), !options.noQuoting(), false), start));
        }
        Sample sample = best(text.file(), samples, tabs);
        sample.checkNotEmpty(text.file());
        if (given != null && given == 0) {
            return new CsvLayout(sample.dialect(), 0, Collections.nCopies(sample.width(), ""));
        }
        Row header = given != null ? sample.rows().get(0) : findHeader(text.file(), sample, warnings);
        Dialect dialect = sample.dialect();
        if (header.fields().size() > 1
                && header.fields().stream().skip(1).allMatch(name -> name != null && name.matches(" \\S(.*\\S)?"))) {
            dialect = new Dialect(dialect.delimiter(), dialect.quoting(), true);
            header = Sample.take(text, dialect, header.line()).rows().get(0);
        }
        return new CsvLayout(
                dialect,
                header.line(),
                IntStream.range(0, header.fields().size())
                        .mapToObj(header::stripped)
                        .toList());
    }

    /** Of delimiters that split the rows equally well, only a tab in a TSV file is taken unasked. */
    private static Sample best(InputFile file, List<Sample> samples, boolean tabs) {
        double top = samples.stream().mapToDouble(Sample::score).max().orElseThrow();
        List<Sample> tied =
                samples.stream().filter(sample -> sample.score() >= top).toList();
        Sample first = tied.get(0);
        if (top == 0 || tied.size() == 1 || (tabs && first.dialect().delimiter() == '\t')) {
            return first;
        }
        int width = first.width();
        Row row = first.rows().stream()
                .filter(split -> split.fields().size() == width)
                .findFirst()
                .orElseThrow();
        String delimiters = tied.stream()
                .map(sample -> sample.dialect().delimiter())
                .map(delimiter -> delimiter == '\t' ? "a tab" : "'" + delimiter + "'")
                .collect(Collectors.joining(" or "));
        throw file.error(row.line(), "the delimiter could be %s. Name it with --delimiter".formatted(delimiters));
    }

    /** The header is the first row that is about as wide as the data. What stands above it must clearly be no data. */
    private static Row findHeader(InputFile file, Sample sample, Consumer<String> warnings) {
        List<Row> rows = sample.rows();
        int index = 0;
        while (index < rows.size() && isPreamble(sample, index)) {
            index++;
        }
        index = index == rows.size() ? 0 : index;
        Row header = rows.get(index);
        boolean hasValues = holdsValues(header);
        boolean valuesBelow = rows.stream().skip(index + 1L).anyMatch(CsvLayout::holdsValues);
        if (valuesBelow && header.filled() < sample.usedWidth() - 1 && !holdsValues(rows.get(index + 1))) {
            throw file.error(
                    header.line(),
                    "the header lacks some names, and the next row looks like a header too. Give the right line with --header-line");
        }
        if (index == 0) {
            if (hasValues) {
                throw file.error(
                        header.line(),
                        ("this row holds numbers or dates, so it may be data. Give --header-line %d if it is "
                                        + "the header, or --header-line 0 if there is none")
                                .formatted(header.line()));
            }
            return header;
        }
        Row above = rows.get(index - 1);
        boolean setApart = above.line() + 1 < header.line() || above.stripped(0).startsWith("#");
        if (hasValues
                || !(setApart || (valuesBelow && rows.stream().limit(index).allMatch(row -> row.filled() == 1)))) {
            throw file.error(
                    header.line(),
                    "this row has %s, but line %d has %d. Correct it, or give the header's line with --header-line"
                            .formatted(
                                    Texts.count(header.filled(), "field"),
                                    rows.get(0).line(),
                                    rows.get(0).filled()));
        }
        warnings.accept(
                "%s: left out %s above the header on line %d, starting with %s. --header-line names another header."
                        .formatted(
                                file.name(),
                                Texts.count(index, "row"),
                                header.line(),
                                Texts.quote(rows.get(0).stripped(0))));
        return header;
    }

    private static boolean isPreamble(Sample sample, int index) {
        Row row = sample.rows().get(index);
        int used = sample.usedWidth();
        if (row.fields().size() < used) {
            return true;
        }
        // A spreadsheet pads its title to the width of the table.
        boolean gapBelow = sample.rows().stream()
                .skip(index + 1L)
                .limit(5)
                .anyMatch(below -> below.line() - row.line() > sample.rows().indexOf(below) - index);
        return !row.stripped(0).isEmpty()
                && row.filled() < used
                && (row.filled() == 1 || (row.filled() == 2 && gapBelow));
    }

    private static boolean holdsValues(Row row) {
        return IntStream.range(0, row.fields().size()).anyMatch(i -> isValue(row.stripped(i)));
    }

    private static boolean isValue(String text) {
        return NumberText.parse(text, '.') != null
                || NumberText.parse(text, ',') != null
                || TimeText.parse(text, DateOrder.DMY) != null
                || TimeText.parse(text, DateOrder.MDY) != null;
    }

    /**
     * The first rows that are not blank, as one dialect splits them.
     *
     * @param failure what ended the sample early
     */
    private record Sample(
            Dialect dialect, List<Row> rows, @Nullable InvalidInputException failure) {
        static Sample take(TextFile text, Dialect dialect, long start) throws IOException {
            List<Row> rows = new ArrayList<>();
            try (CsvRecords records = new CsvRecords(text, dialect)) {
                records.skipTo(start);
                for (Row row = records.next(); row != null && rows.size() < SAMPLE_ROWS; row = records.next()) {
                    if (!row.isBlank()) {
                        rows.add(row);
                    }
                }
                return new Sample(dialect, rows, null);
            } catch (InvalidInputException badQuoting) {
                return new Sample(dialect, rows, badQuoting);
            }
        }

        void checkNotEmpty(InputFile file) {
            if (rows.isEmpty()) {
                throw failure != null
                        ? failure
                        : file.error("it has no header. Give a file whose first line names the columns");
            }
        }

        /** The commonest number of fields; of equals, the one that comes first. */
        int width() {
            return commonest(rows.stream().map(row -> row.fields().size()));
        }

        /** The commonest number of fields up to the last that is filled. */
        int usedWidth() {
            return commonest(rows.stream().map(row -> {
                int used = row.fields().size();
                while (row.stripped(used - 1).isEmpty()) {
                    used--;
                }
                return used;
            }));
        }

        private static int commonest(Stream<Integer> numbers) {
            Map<Integer, Long> counts =
                    numbers.collect(Collectors.groupingBy(n -> n, LinkedHashMap::new, Collectors.counting()));
            return counts.entrySet().stream()
                    .max(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey)
                    .orElse(0);
        }

        /** Ranks a delimiter by the rows that it splits alike, and then by their width. */
        double score() {
            int width = width();
            long alike =
                    rows.stream().filter(row -> row.fields().size() == width).count();
            return width < 2 ? 0 : alike + 1 - 1.0 / width;
        }
    }
}
