package dev.sarissa.sql.input;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.input.CsvRecords.Row;
import dev.sarissa.sql.input.InputSource.Column;
import dev.sarissa.sql.value.Numeral;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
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

    private final CsvLayout.Table layout;
    private final InputFile file;
    private final CsvRecords records;
    private final int width;
    private final int namedWidth;
    private final Deque<Row> ahead = new ArrayDeque<>();
    private final Sightings emptyRows = new Sightings();
    private @Nullable Row last;

    private CsvRows(CsvLayout.Table layout) throws IOException {
        Row header = layout.header();
        this.layout = layout;
        this.file = layout.dialect().file();
        this.records = new CsvRecords(layout.dialect(), header.line());
        this.width = header.width();
        this.namedWidth = header.line() > 0 ? header.usedWidth() : width;
        if (header.line() > 0) {
            records.next();
        }
    }

    /**
     * Reads the whole file to learn its columns. By RFC 4180, a quote after a space is text. Only in a file that cannot
     * be read so does it open a field.
     */
    static InputSource source(InputFile file, boolean tabs) throws IOException {
        InvalidInputException first = null;
        for (boolean padded : List.of(false, true)) {
            List<String> omitted = new ArrayList<>();
            try {
                CsvLayout.Table layout = CsvLayout.detect(file, tabs, padded, omitted::add);
                List<Column> columns = new CsvRows(layout).columns(omitted::add);
                omitted.forEach(file.load().omissions);
                return new TextSource(file, columns, () -> new CsvRows(layout));
            } catch (InvalidInputException e) {
                first = first != null ? first : e;
            }
        }
        throw requireNonNull(first);
    }

    private List<Column> columns(Consumer<String> omissions) throws IOException {
        List<ValueProfile> profiles = new ArrayList<>();
        layout.header().fields().forEach(name -> profiles.add(new ValueProfile(file.options(), false)));
        ParsedAhead.forEach(this, row -> {
            for (int i = 0; i < width; i++) {
                profiles.get(i).observe(row.field(i), row.line());
            }
        });
        if (last != null && file.options().footerRows == null && isTotal(last, profiles)) {
            String next = "Give --skip-footer 1 to leave it out, or --skip-footer 0 to load it";
            throw file.error(last.line(), "the last row looks like a total. %s", next);
        }
        if (emptyRows.any() && !file.options().keepEmptyRows) {
            omissions.accept("%s: left out %s, the first on line %d. --keep-empty-rows loads them as nulls."
                    .formatted(file.name(), Texts.count(emptyRows.count, "empty row"), emptyRows.line));
        }
        NumberProfile.shareMark(
                profiles.stream().map(profile -> profile.spelledNumbers).toList(),
                layout.dialect().delimiter());
        Row header = layout.header();
        List<String> names =
                header.line() > 0 ? header.stripped() : file.load().destination.namesInOrder(width);
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < width; i++) {
            ValueProfile profile = profiles.get(i);
            boolean named = i < names.size() && !names.get(i).isEmpty();
            if (named || !profile.isEmpty()) {
                columns.add(new Column(profile.field(named ? names.get(i) : "column" + (i + 1), true), i, profile, 0));
            }
        }
        return columns;
    }

    /** A label such as "sum" is also an ordinary word, so it marks a total only if something else in its row does. */
    private boolean isTotal(Row row, List<ValueProfile> profiles) throws IOException {
        List<String> labels = new ArrayList<>(row.stripped());
        labels.removeIf(field -> field.isEmpty() || Numeral.isNumber(field));
        String label = labels.size() == 1 && row.filled() > 1 ? labels.get(0) : "";
        return TOTAL.matcher(label).matches()
                && (!label.matches("[a-z]+|Sum")
                        || row.filled() < row.width()
                        || profiles.get(row.stripped().indexOf(label)).isMostlyValues()
                        || addsUp(row));
    }

    /** Whether a number in the last row is, but for rounding, the sum of those above it. */
    private boolean addsUp(Row total) throws IOException {
        double[] sums = new double[2 * width];
        ParsedAhead.forEach(new CsvRows(layout), row -> {
            if (row.line() < total.line()) {
                Arrays.setAll(sums, i -> sums[i] + number(row, i));
            }
        });
        return IntStream.range(0, sums.length)
                .anyMatch(i -> Math.abs(sums[i] - number(total, i)) < Math.abs(sums[i]) / 1000);
    }

    /** Each field has two readings, one for each decimal mark. What is no number counts as 0. */
    private static double number(Row row, int reading) {
        Numeral number = Numeral.parse(row.stripped(reading / 2), ".,".charAt(reading % 2));
        return number == null ? 0 : Double.parseDouble(number.text());
    }

    @Override
    public @Nullable Row next() {
        int footer = requireNonNullElse(file.options().footerRows, 0);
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
        int size = row.width();
        if (size < namedWidth || (size > width && row.usedWidth() > width)) {
            String next = size > width
                    ? "Put a field that holds the delimiter in quotes"
                    : "Complete the row; --skip-footer leaves out notes at the end";
            String fields = Texts.count(size, "field");
            throw file.error(row.line(), "the row has %s, but the header has %d. %s", fields, width, next);
        }
        last = row;
        return row;
    }

    private boolean isData(Row row) {
        // A lone pair of quotes is how a file of one column spells an empty row.
        if (!row.isBlank() || (width == 1 && "".equals(row.field(0)))) {
            return true;
        }
        if (row.width() < width) {
            return false;
        }
        emptyRows.add("", row.line());
        return file.options().keepEmptyRows;
    }

    @Override
    public void close() throws IOException {
        records.close();
    }
}
