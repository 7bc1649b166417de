package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.input.CsvRecords.Dialect;
import dev.sarissa.sql.input.CsvRecords.Row;
import dev.sarissa.sql.value.DateOrder;
import dev.sarissa.sql.value.Numeral;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.TimeText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The first rows of a CSV file that are not blank, as one dialect splits them, and where the table is among them. */
final class CsvLayout {
    private static final int SAMPLE_ROWS = 200;
    private static final int TITLE_ROWS = 5;
    private static final Pattern YEAR = Pattern.compile("(1[89]|20)\\d\\d");
    private static final Pattern EXCEL_HINT = Pattern.compile("\"?sep=(.)\"?\\s*", Pattern.CASE_INSENSITIVE);

    private final InputFile file;
    private final Dialect dialect;
    private final List<Row> rows = new ArrayList<>();
    private final int width;
    private final int usedWidth;

    /** The rows of the commonest width. */
    private final List<Row> alike;

    /** What ended the sample early. */
    private @Nullable InvalidInputException failure;

    /** How a file is delimited, and the row that names its columns, whose line is 0 if it has none. */
    record Table(Dialect dialect, Row header) {}

    private CsvLayout(Dialect dialect, long start) throws IOException {
        this.file = dialect.file();
        this.dialect = dialect;
        try (CsvRecords records = new CsvRecords(dialect, start)) {
            for (Row row = records.next(); row != null && rows.size() < SAMPLE_ROWS; row = records.next()) {
                if (!row.isBlank()) {
                    rows.add(row);
                }
            }
        } catch (InvalidInputException badQuoting) {
            failure = badQuoting;
        }
        width = commonest(Row::width);
        usedWidth = commonest(Row::usedWidth);
        alike = rows.stream().filter(row -> row.width() == width).toList();
    }

    /** Of equally common measures, this is the one that comes first. */
    private int commonest(Function<Row, Integer> measure) {
        List<Integer> all = rows.stream().map(measure).toList();
        Comparator<Integer> byCount = Comparator.comparing(n -> Collections.frequency(all, n));
        return all.stream().distinct().max(byCount).orElse(0);
    }

    static Table detect(InputFile file, boolean tabs, boolean padded, Consumer<String> warnings) throws IOException {
        Matcher hint =
                EXCEL_HINT.matcher(file.text().start().lines().findFirst().orElse(""));
        Integer given = file.options().headerLine;
        long start = given != null && given > 0 ? given : hint.matches() ? 2 : 1;
        String delimiters = hint.matches() ? hint.group(1) : tabs ? "\t,;|" : ",;\t|";
        List<CsvLayout> samples = new ArrayList<>();
        for (char delimiter :
                Objects.toString(file.options().delimiter, delimiters).toCharArray()) {
            samples.add(new CsvLayout(new Dialect(file, delimiter, padded, false), start));
        }
        CsvLayout best = best(samples, tabs);
        if (best.rows.isEmpty()) {
            String problem = "it has no header. Give a file whose first line names the columns";
            throw Objects.requireNonNullElse(best.failure, file.error("%s", problem));
        }
        Row top = best.rows.get(0);
        if (given != null && given == 0) {
            return new Table(best.dialect, new Row(0, Collections.nCopies(best.width, null), 1));
        } else if (given == null && samples.size() > 1 && samples.get(0).isOneColumn() && best.isColumnOfLists()) {
            warnings.accept(
                    "%s is read as one column, %s. If line %d is a title, give the header's line with --header-line."
                            .formatted(file.name(), Texts.quote(top.stripped(0)), top.line()));
            return new Table(samples.get(0).dialect, top);
        }
        Row header = given != null ? top : best.findHeader(warnings);
        return new Table(new Dialect(file, best.dialect.delimiter(), padded, isSpaced(header)), header);
    }

    /** Of delimiters that split the rows equally well, only a tab in a TSV file is taken unasked. */
    private static CsvLayout best(List<CsvLayout> samples, boolean tabs) {
        CsvLayout first = Collections.max(samples, Comparator.comparingDouble(CsvLayout::score));
        List<String> tied = samples.stream()
                .filter(sample -> sample.score() >= first.score())
                .map(sample -> sample.dialect.delimiter() == '\t' ? "a tab" : "'" + sample.dialect.delimiter() + "'")
                .toList();
        if (first.score() == 0 || tied.size() == 1 || (tabs && first.dialect.delimiter() == '\t')) {
            return first;
        }
        long line = first.alike.get(0).line();
        throw first.file.error(line, "the delimiter could be %s. Name it with --delimiter", String.join(" or ", tied));
    }

    /** Ranks a delimiter by the rows that it splits alike, and then by their width. */
    private double score() {
        return width < 2 ? 0 : alike.size() + 1 - 1.0 / width;
    }

    private boolean isOneColumn() {
        return failure == null && width <= 1 && alike.size() == rows.size();
    }

    /**
     * Whether semicolons or bars belong to the values of one column. They do if its name stands right above them, and
     * the first row that they split cannot be told for a header.
     */
    private boolean isColumnOfLists() {
        List<Row> above = rows.stream().takeWhile(row -> row.width() == 1).toList();
        List<Row> lists = rows.subList(above.size(), rows.size());
        if (above.isEmpty()
                || lists.isEmpty()
                || lists.get(0).line() != above.get(0).line() + above.size()
                || above.get(0).stripped(0).startsWith("#")
                || holdsValues(above.get(0))
                || ";|".indexOf(dialect.delimiter()) < 0) {
            return false;
        }
        boolean ragged = 4 * (lists.size() - alike.size()) > lists.size();
        return (isData(above.size()) || lists.stream().noneMatch(CsvLayout::holdsValues))
                && (ragged || above.stream().allMatch(CsvLayout::startsWithWord));
    }

    /** The header is the first row that is about as wide as the data. What stands above it must clearly be no data. */
    private Row findHeader(Consumer<String> warnings) {
        int index = IntStream.range(0, rows.size())
                .dropWhile(this::isPreamble)
                .findFirst()
                .orElse(0);
        // "name," is a title padded to the table's width, or a header that lacks a name.
        Row top = rows.get(0);
        if (index == 1 && top.width() == 2 && usedWidth == 2 && startsWithWord(top)) {
            if (rows.size() == 2 || isData(1)) {
                return top;
            } else if (rows.stream().noneMatch(CsvLayout::holdsValues)) {
                throw unclear(top, "this row could be a title or the header");
            }
        }
        int belowTitle = belowWideTitle(index);
        if (belowTitle > index) {
            return leaveOutAbove(belowTitle, warnings);
        }
        Row header = rows.get(index);
        boolean valuesBelow = rows.stream().skip(index + 1L).anyMatch(CsvLayout::holdsValues);
        if (valuesBelow && header.filled() < usedWidth - 1 && !holdsValues(rows.get(index + 1))) {
            throw unclear(header, "the header lacks some names, and the next row looks like a header too");
        } else if (index == 0 && isData(0)) {
            throw unclear(header, "this row holds numbers or dates, so it may be data");
        } else if (index == 0) {
            return header;
        }
        Row above = rows.get(index - 1);
        boolean setApart = above.line() + 1 < header.line() || above.stripped(0).startsWith("#");
        boolean titles = valuesBelow && rows.stream().limit(index).allMatch(row -> row.filled() == 1);
        if (isData(index) || !(setApart || titles)) {
            String fields = Texts.count(header.filled(), "field");
            throw unclear(header, "this row has %s, but line %d has %d".formatted(fields, top.line(), top.filled()));
        }
        return leaveOutAbove(index, warnings);
    }

    /**
     * A title that holds the delimiter can be as wide as the table. Returns the header's index if the row at
     * {@code index} is clearly such a title, or {@code index} if too little says so, and refuses what lies between.
     */
    private int belowWideTitle(int index) {
        Row top = rows.get(index);
        boolean phrase = top.stripped().stream().anyMatch(field -> field.contains(" "));
        boolean dated = YEAR.matcher(String.join(" ", top.stripped())).find();
        boolean onlyTitles = true;
        for (int i = index + 1; i < rows.size() && i <= index + TITLE_ROWS; i++) {
            Row next = rows.get(i);
            boolean prose = isSpaced(top) && !isSpaced(next);
            boolean gap = i + 1 < rows.size() && blanksAbove(i) > blanksAbove(i + 1);
            boolean typed = startsTypedColumn(index, i);
            if (knownNames(next) > knownNames(top) && (prose || gap || (phrase && !holdsValues(top)))) {
                return i;
            } else if (knownNames(top) == 0 && couldBeHeader(i) && (onlyTitles || (gap && typed))) {
                if (prose && phrase && gap && (typed || dated)) {
                    return i;
                }
                // One sign says nothing: many a header has a blank line below it, and many a first row a word for a
                // number.
                boolean titleLike = prose && phrase && (typed || dated || blanksAbove(i) > 0);
                if (titleLike || (typed && gap && width > 1)) {
                    throw unclear(top, "this row could be the header, or a title above one on line " + next.line());
                }
            }
            onlyTitles &= next.filled() < usedWidth - 1 || next.width() < usedWidth || (isSpaced(next) && phrase);
        }
        return index;
    }

    /** Whether a row has a word of its own for each column, though the first may have none. */
    private boolean couldBeHeader(int index) {
        Row row = rows.get(index);
        return row.usedWidth() >= usedWidth
                && !isData(index)
                && IntStream.range(row.stripped(0).isEmpty() ? 1 : 0, row.usedWidth())
                        .allMatch(column -> {
                            String name = row.stripped(column);
                            return (profile(index, index + 1, column).hasWords()
                                            || YEAR.matcher(name).matches())
                                    && rows.stream()
                                            .skip(index + 1L)
                                            .noneMatch(below -> name.equals(below.stripped(column))
                                                    && !below.fields().equals(row.fields()));
                        });
    }

    /** Whether some column has no values from {@code top} to {@code index}, and no words below but in a footer. */
    private boolean startsTypedColumn(int top, int index) {
        int end = rows.size() - index > 3 ? rows.size() - 1 : rows.size();
        return IntStream.range(0, usedWidth).anyMatch(column -> {
            ValueProfile below = profile(index + 1, end, column);
            return below.isMostlyValues()
                    && index + 1 < end
                    && !below.hasWords()
                    && rows.subList(top + 1, index + 1).stream().noneMatch(row -> isValue(row.stripped(column)));
        });
    }

    private ValueProfile profile(int from, int to, int column) {
        ValueProfile profile = new ValueProfile(file.options(), false);
        rows.subList(from, to).forEach(row -> profile.observe(row.field(column), row.line()));
        return profile;
    }

    /** How many of the table's columns a row names. */
    private long knownNames(Row row) {
        List<String> names = row.stripped().stream().map(ColumnPlan::folded).toList();
        return file.load().destination.columns().stream()
                .filter(column -> names.contains(ColumnPlan.folded(column.getName())))
                .count();
    }

    private long blanksAbove(int index) {
        Row above = rows.get(index - 1);
        return rows.get(index).line()
                - above.line()
                - above.fields().toString().lines().count();
    }

    private static boolean isSpaced(Row row) {
        return row.width() > 1
                && row.fields().stream().skip(1).allMatch(name -> name != null && name.matches(" \\S(.*\\S)?"));
    }

    private Row leaveOutAbove(int index, Consumer<String> warnings) {
        Row top = rows.get(0);
        Row header = rows.get(index);
        warnings.accept(
                "%s: left out %s above the header on line %d, starting with %s. --header-line names another header."
                        .formatted(
                                file.name(), Texts.count(index, "row"), header.line(), Texts.quote(top.stripped(0))));
        return header;
    }

    private InvalidInputException unclear(Row row, String cause) {
        return file.error(
                row.line(),
                "%s. Give --header-line %d if it is the header, another line's number, or 0 if there is none",
                cause,
                row.line());
    }

    private boolean isPreamble(int index) {
        Row row = rows.get(index);
        int below = Math.min(index + 5, rows.size() - 1);
        boolean gapBelow = rows.get(below).line() - row.line() > below - index;
        // A spreadsheet pads its title to the width of the table.
        boolean padded = row.filled() < usedWidth && (row.filled() == 1 || (row.filled() == 2 && gapBelow));
        return row.width() < usedWidth || (padded && !row.stripped(0).isEmpty());
    }

    /** Whether a row holds values, other than a series of years above other things than years. */
    private boolean isData(int index) {
        List<String> fields = rows.get(index).stripped();
        List<Integer> places = IntStream.range(0, fields.size())
                .filter(i -> isValue(fields.get(i)))
                .boxed()
                .toList();
        List<String> values = places.stream().map(fields::get).toList();
        NavigableSet<String> series = new TreeSet<>(values);
        List<String> below = rows.stream()
                .skip(index + 1L)
                .flatMap(row -> places.stream().map(row::stripped))
                .toList();
        boolean years = values.size() > 1
                && values.stream().allMatch(YEAR.asMatchPredicate())
                && (values.equals(List.copyOf(series)) || values.equals(List.copyOf(series.descendingSet())))
                && 2 * below.stream().filter(YEAR.asMatchPredicate()).count() < below.size();
        return !values.isEmpty() && !years;
    }

    private static boolean startsWithWord(Row row) {
        return row.stripped(0).matches("\\p{L}[\\p{L}\\d_.-]*");
    }

    private static boolean holdsValues(Row row) {
        return row.stripped().stream().anyMatch(CsvLayout::isValue);
    }

    private static boolean isValue(String text) {
        return Numeral.isNumber(text)
                || TimeText.parse(text, DateOrder.DMY) != null
                || TimeText.parse(text, DateOrder.MDY) != null;
    }
}
