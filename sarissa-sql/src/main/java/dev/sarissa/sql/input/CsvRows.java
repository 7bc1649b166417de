package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.input.CsvRecords.Row;
import dev.sarissa.sql.input.InputSource.Column;
import dev.sarissa.sql.value.NumberText;
import dev.sarissa.sql.value.Numeral;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One pass over the data rows of a CSV or TSV file, with blank rows and the footer left out. */
final class CsvRows implements ParsedAhead.Parser<Row> {
    private static final Pattern TOTAL =
            Pattern.compile("(grand )?(totals?|sum|summe|gesamt):?", Pattern.CASE_INSENSITIVE);

    private final CsvLayout layout;
    private final InputOptions options;
    private final CsvRecords records;
    private final int width;
    private final int namedWidth;
    private final Deque<Row> ahead = new ArrayDeque<>();
    private long emptyRows;
    private long firstEmptyLine;

    private CsvRows(CsvLayout layout, InputOptions options) throws IOException {
        Row header = layout.header();
        this.layout = layout;
        this.options = options;
        this.records = new CsvRecords(layout.text(), layout.dialect(), header.line());
        this.width = header.fields().size();
        this.namedWidth = header.line() > 0 ? header.usedWidth() : width;
        if (header.line() > 0) {
            records.next();
        }
    }

    /**
     * Reads the whole file to learn its columns. By RFC 4180, a quote after a space is text. Only in a file that cannot
     * be read so does it open a field.
     *
     * @param omissions takes the warnings about rows that are left out
     */
    static InputSource source(
            TextFile text,
            boolean tabs,
            InputOptions options,
            Destination destination,
            Consumer<String> warnings,
            Consumer<String> omissions)
            throws IOException {
        InvalidInputException first = null;
        for (boolean padded = false; ; padded = true) {
            List<String> omitted = new ArrayList<>();
            try {
                CsvLayout layout = CsvLayout.detect(text, tabs, padded, options, omitted::add);
                List<Column> columns = columns(layout, new CsvRows(layout, options).profile(omitted::add), destination);
                omitted.forEach(omissions);
                return new TextSource(text.file(), columns, () -> new CsvRows(layout, options), warnings);
            } catch (InvalidInputException e) {
                if (first != null) {
                    throw first;
                }
                first = e;
            }
        }
    }

    private static List<Column> columns(CsvLayout layout, List<ValueProfile> profiles, Destination destination) {
        Row header = layout.header();
        NumberProfile.shareMark(
                profiles.stream().map(profile -> profile.spelledNumbers).toList(),
                layout.dialect().delimiter());
        List<String> names = header.line() > 0 ? header.stripped() : destination.namesInOrder(profiles.size());
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < profiles.size(); i++) {
            ValueProfile profile = profiles.get(i);
            boolean named = i < names.size() && !names.get(i).isEmpty();
            if (named || !profile.isEmpty()) {
                columns.add(new Column(profile.field(named ? names.get(i) : "column" + (i + 1), true), i, profile, 0));
            }
        }
        return columns;
    }

    private List<ValueProfile> profile(Consumer<String> omissions) throws IOException {
        InputFile file = layout.text().file();
        List<ValueProfile> profiles = IntStream.range(0, width)
                .mapToObj(i -> new ValueProfile(options, false))
                .toList();
        Row last = null;
        try (ParsedAhead<Row> rows = new ParsedAhead<>(this, Row::chars)) {
            for (Row row = rows.next(); row != null; row = rows.next()) {
                for (int i = 0; i < width; i++) {
                    profiles.get(i).observe(row.field(i), row.line());
                }
                last = row;
            }
        }
        if (last != null && options.footerRows() == null && isTotal(last, profiles)) {
            throw file.error(
                    last.line(),
                    "the last row looks like a total. Give --skip-footer 1 to leave it out, or --skip-footer 0 to load it");
        }
        if (emptyRows > 0) {
            omissions.accept("%s: left out %s, the first on line %d. --keep-empty-rows loads them as nulls."
                    .formatted(file.name(), Texts.count(emptyRows, "empty row"), firstEmptyLine));
        }
        return profiles;
    }

    /** A label such as "sum" is also an ordinary word, so it marks a total only if something else in its row does. */
    private boolean isTotal(Row row, List<ValueProfile> profiles) throws IOException {
        List<String> labels = row.stripped().stream()
                .filter(field -> !field.isEmpty() && !NumberText.isNumber(field))
                .toList();
        if (labels.size() != 1
                || row.filled() == 1
                || !TOTAL.matcher(labels.get(0)).matches()) {
            return false;
        }
        return !labels.get(0).matches("[a-z]+|Sum")
                || row.filled() < row.fields().size()
                || profiles.get(row.stripped().indexOf(labels.get(0))).isMostlyValues()
                || addsUp(row);
    }

    /** Whether a number in the last row is, but for rounding, the sum of those above it. */
    private boolean addsUp(Row last) throws IOException {
        double[] sums = new double[2 * width];
        try (CsvRows rows = new CsvRows(layout, options)) {
            for (Row row = rows.next(); row != null && row.line() < last.line(); row = rows.next()) {
                for (int i = 0; i < sums.length; i++) {
                    sums[i] += number(row, i);
                }
            }
        }
        return IntStream.range(0, sums.length)
                .anyMatch(i -> Math.abs(sums[i] - number(last, i)) < Math.abs(sums[i]) / 1000);
    }

    /** Each field has two readings, one for each decimal mark. What is no number counts as 0. */
    private static double number(Row row, int reading) {
        Numeral number = NumberText.parse(row.stripped(reading / 2), ".,".charAt(reading % 2));
        return number == null ? 0 : Double.parseDouble(number.text());
    }

    @Override
    public @Nullable Row next() throws IOException {
        int footer = options.footerRows() == null ? 0 : options.footerRows();
        while (ahead.size() <= footer) {
            Row row = records.next();
            if (row == null) {
                return null;
            }
            if (isData(row)) {
                ahead.add(row);
            }
        }
        Row row = ahead.remove();
        int size = row.fields().size();
        if (size < namedWidth || (size > width && row.usedWidth() > width)) {
            String next = size > width
                    ? "Put a field that holds the delimiter in quotes"
                    : "Complete the row; --skip-footer leaves out notes at the end";
            String problem = "the row has %s, but the header has %d. ".formatted(Texts.count(size, "field"), width);
            throw layout.text().file().error(row.line(), problem + next);
        }
        return row;
    }

    private boolean isData(Row row) {
        // A lone pair of quotes is how a file of one column spells an empty row.
        if (!row.isBlank() || (width == 1 && "".equals(row.field(0)))) {
            return true;
        }
        if (row.fields().size() < width) {
            return false;
        }
        if (!options.keepEmptyRows() && emptyRows++ == 0) {
            firstEmptyLine = row.line();
        }
        return options.keepEmptyRows();
    }

    @Override
    public void close() throws IOException {
        records.close();
    }
}
