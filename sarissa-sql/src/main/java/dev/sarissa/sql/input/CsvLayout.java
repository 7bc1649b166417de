package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.input.CsvRecords.Dialect;
import dev.sarissa.sql.input.CsvRecords.Row;
import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.NumberText;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.TimeText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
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
 * @param header its line is 0 if the file has none
 */
record CsvLayout(TextFile text, Dialect dialect, Row header) {
    private static final int SAMPLE_ROWS = 200;
    private static final Pattern WORD = Pattern.compile("\\p{L}[\\p{L}\\d_.-]*");
    private static final Pattern YEAR = Pattern.compile("(1[89]|20)\\d\\d");
    private static final Pattern EXCEL_HINT = Pattern.compile("\"?sep=(.)\"?\\s*", Pattern.CASE_INSENSITIVE);

    static CsvLayout detect(
            TextFile text, boolean tabs, boolean padded, InputOptions options, Consumer<String> warnings)
            throws IOException {
        Matcher hint = EXCEL_HINT.matcher(text.start().lines().findFirst().orElse(""));
        Integer given = options.headerLine();
        long start = given != null && given > 0 ? given : hint.matches() ? 2 : 1;
        String candidates = tabs ? "\t,;|" : ",;\t|";
        if (options.delimiter() != null || hint.matches()) {
            candidates = options.delimiter() != null ? options.delimiter().toString() : hint.group(1);
        }
        List<Sample> samples = new ArrayList<>();
        for (int i = 0; i < candidates.length(); i++) {
            samples.add(
                    Sample.take(text, new Dialect(candidates.charAt(i), !options.noQuoting(), padded, false), start));
        }
        Sample sample = best(text.file(), samples, tabs);
        if (sample.rows().isEmpty()) {
            throw sample.failure() != null
                    ? sample.failure()
                    : text.file().error("it has no header. Give a file whose first line names the columns");
        }
        if (given != null && given == 0) {
            return new CsvLayout(text, sample.dialect(), new Row(0, Collections.nCopies(sample.width(), null)));
        }
        if (given == null && samples.size() > 1 && samples.get(0).isOneColumn() && isColumnOfLists(sample)) {
            Row name = sample.rows().get(0);
            warnings.accept(
                    "%s is read as one column, %s. If line %d is a title, give the header's line with --header-line."
                            .formatted(text.file().name(), Texts.quote(name.stripped(0)), name.line()));
            return new CsvLayout(text, samples.get(0).dialect(), name);
        }
        Row header = given != null ? sample.rows().get(0) : findHeader(text.file(), sample, warnings);
        boolean spaced = header.fields().size() > 1
                && header.fields().stream().skip(1).allMatch(name -> name != null && name.matches(" \\S(.*\\S)?"));
        return new CsvLayout(
                text, new Dialect(sample.dialect().delimiter(), !options.noQuoting(), padded, spaced), header);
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
        String delimiters = tied.stream()
                .map(sample -> sample.dialect().delimiter())
                .map(delimiter -> delimiter == '\t' ? "a tab" : "'" + delimiter + "'")
                .collect(Collectors.joining(" or "));
        throw file.error(
                first.alike().get(0).line(),
                "the delimiter could be %s. Name it with --delimiter".formatted(delimiters));
    }

    /**
     * Whether semicolons or bars belong to the values of one column. They do if its name stands right above them, and
     * the first row that they split cannot be told for a header.
     */
    private static boolean isColumnOfLists(Sample split) {
        List<Row> rows = split.rows();
        int first =
                (int) rows.stream().takeWhile(row -> row.fields().size() == 1).count();
        if (first == 0
                || first == rows.size()
                || rows.get(first).line() != rows.get(0).line() + first
                || rows.get(0).stripped(0).startsWith("#")
                || holdsValues(rows.get(0))
                || ";|".indexOf(split.dialect().delimiter()) < 0) {
            return false;
        }
        List<Row> lists = rows.subList(first, rows.size());
        boolean ragged = 4 * (lists.size() - split.alike().size()) > lists.size();
        return (isData(lists) || lists.stream().noneMatch(CsvLayout::holdsValues))
                && (ragged || rows.stream().limit(first).allMatch(CsvLayout::startsWithWord));
    }

    /** The header is the first row that is about as wide as the data. What stands above it must clearly be no data. */
    private static Row findHeader(InputFile file, Sample sample, Consumer<String> warnings) {
        List<Row> rows = sample.rows();
        int index = 0;
        while (index < rows.size() && isPreamble(sample, index)) {
            index++;
        }
        index = index == rows.size() ? 0 : index;
        // "name," is a title padded to the table's width, or a header that lacks a name.
        Row top = rows.get(0);
        if (index == 1 && top.fields().size() == 2 && sample.usedWidth() == 2 && startsWithWord(top)) {
            if (rows.size() == 2 || isData(rows.subList(1, rows.size()))) {
                return top;
            } else if (rows.stream().noneMatch(CsvLayout::holdsValues)) {
                throw file.error(
                        top.line(),
                        "this row could be a title or the header. Give the header's line with --header-line");
            }
        }
        Row header = rows.get(index);
        boolean hasValues = isData(rows.subList(index, rows.size()));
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

    private static boolean startsWithWord(Row row) {
        return WORD.matcher(row.stripped(0)).matches();
    }

    /** Whether the first of some rows holds values, other than a series of years above other things than years. */
    private static boolean isData(List<Row> rows) {
        Row first = rows.get(0);
        List<Integer> places = IntStream.range(0, first.fields().size())
                .filter(i -> isValue(first.stripped(i)))
                .boxed()
                .toList();
        List<String> values = places.stream().map(first::stripped).toList();
        NavigableSet<String> series = new TreeSet<>(values);
        long yearsBelow = rows.stream()
                .skip(1)
                .flatMap(row -> places.stream().map(row::stripped))
                .filter(YEAR.asMatchPredicate())
                .count();
        boolean years = values.size() > 1
                && values.stream().allMatch(YEAR.asMatchPredicate())
                && (values.equals(List.copyOf(series)) || values.equals(List.copyOf(series.descendingSet())))
                && 2 * yearsBelow < (rows.size() - 1L) * values.size();
        return !values.isEmpty() && !years;
    }

    private static boolean holdsValues(Row row) {
        return row.stripped().stream().anyMatch(CsvLayout::isValue);
    }

    private static boolean isValue(String text) {
        return NumberText.isNumber(text)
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
            try (CsvRecords records = new CsvRecords(text, dialect, start)) {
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

        boolean isOneColumn() {
            return failure == null && rows.stream().allMatch(row -> row.fields().size() == 1);
        }

        /** The commonest number of fields; of equals, the one that comes first. */
        int width() {
            return commonest(rows.stream().map(row -> row.fields().size()));
        }

        int usedWidth() {
            return commonest(rows.stream().map(Row::usedWidth));
        }

        private static int commonest(Stream<Integer> numbers) {
            Map<Integer, Long> counts =
                    numbers.collect(Collectors.groupingBy(n -> n, LinkedHashMap::new, Collectors.counting()));
            return counts.entrySet().stream()
                    .max(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey)
                    .orElse(0);
        }

        /** The rows of the commonest width. */
        List<Row> alike() {
            int width = width();
            return rows.stream().filter(row -> row.fields().size() == width).toList();
        }

        /** Ranks a delimiter by the rows that it splits alike, and then by their width. */
        double score() {
            return width() < 2 ? 0 : alike().size() + 1 - 1.0 / width();
        }
    }
}
