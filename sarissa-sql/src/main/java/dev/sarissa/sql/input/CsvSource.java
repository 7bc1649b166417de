package dev.sarissa.sql.input;

import dev.sarissa.sql.input.CsvRecords.Row;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.NumberText;
import dev.sarissa.sql.value.Numeral;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.ValueSetter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** A CSV or TSV file. */
final class CsvSource implements InputSource {
    private static final Pattern TOTAL =
            Pattern.compile("(grand )?(totals?|sum|summe|gesamt):?", Pattern.CASE_INSENSITIVE);

    private final TextFile text;
    private final CsvLayout layout;
    private final InputOptions options;
    private final Consumer<String> warnings;
    private final List<Column> columns = new ArrayList<>();
    private final MarkHint hint;

    private record Column(int position, String name, TextProfile profile) {}

    /**
     * Reads the whole file to learn its columns. Without a header, they take {@code namesByWidth} in order.
     *
     * @param omissions takes the warnings about rows that are left out
     */
    CsvSource(
            TextFile text,
            boolean tabs,
            IntFunction<List<String>> namesByWidth,
            InputOptions options,
            Consumer<String> warnings,
            Consumer<String> omissions)
            throws IOException {
        this.text = text;
        this.layout = CsvLayout.detect(text, tabs, options, omissions);
        this.options = options;
        this.warnings = warnings;
        List<TextProfile> profiles = profile(omissions);
        List<String> defaultNames = namesByWidth.apply(profiles.size());
        for (int i = 0; i < profiles.size(); i++) {
            String name = layout.names().get(i);
            if (layout.headerLine() == 0 && i < defaultNames.size()) {
                name = defaultNames.get(i);
            }
            if (!name.isEmpty() || !profiles.get(i).isEmpty()) {
                columns.add(new Column(i, name.isEmpty() ? "column" + (i + 1) : name, profiles.get(i)));
            }
        }
        this.hint = MarkHint.of(
                layout.dialect().delimiter(),
                profiles.stream().map(TextProfile::numbers).toList());
    }

    private List<TextProfile> profile(Consumer<String> omissions) throws IOException {
        List<TextProfile> profiles = layout.names().stream()
                .map(name -> TextProfile.ofFields(options))
                .toList();
        DataRows parser = new DataRows();
        try (ParsedAhead<Row> rows = new ParsedAhead<>(parser, Row::chars)) {
            Row last = null;
            for (Row row = rows.next(); row != null; row = rows.next()) {
                for (int i = 0; i < profiles.size(); i++) {
                    String field = field(row, i);
                    if (field != null) {
                        profiles.get(i).observe(field, row.line());
                    }
                }
                last = row;
            }
            if (last != null && options.footerRows() == null && isTotal(last, profiles)) {
                throw file().error(
                                last.line(),
                                "the last row looks like a total. Give --skip-footer 1 to leave it out, or --skip-footer 0 to load it");
            }
            parser.reportEmptyRows(omissions);
        }
        return profiles;
    }

    /** A label such as "sum" is also an ordinary word, so it marks a total only if something else in its row does. */
    private boolean isTotal(Row row, List<TextProfile> profiles) throws IOException {
        List<String> labels = row.stripped().stream()
                .filter(field -> !field.isEmpty()
                        && NumberText.parse(field, '.') == null
                        && NumberText.parse(field, ',') == null)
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
        double[] sums = new double[2 * last.fields().size()];
        try (DataRows rows = new DataRows()) {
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

    private @Nullable String field(Row row, int position) {
        String field = position < row.fields().size() ? row.fields().get(position) : null;
        return field == null || options.nulls().contains(field) ? null : field;
    }

    @Override
    public InputFile file() {
        return text.file();
    }

    @Override
    public List<Field> fields() {
        return columns.stream()
                .map(column -> Field.nullable(column.name(), column.profile().type(hint)))
                .toList();
    }

    @Override
    public String placeOf(long row) throws IOException {
        return "line " + ParsedAhead.recordAt(new DataRows(), row).line();
    }

    @Override
    public Pass open(List<Target> targets) throws IOException {
        List<ValueSetter> writers = new ArrayList<>();
        for (Target target : targets) {
            writers.add(columns.get(target.source()).profile().writer(file(), target, hint, warnings));
        }
        return new ParsedAhead<>(new DataRows(), Row::chars).batches((row, index) -> {
            for (int i = 0; i < targets.size(); i++) {
                write(row, writers.get(i), targets.get(i), index);
            }
        });
    }

    private void write(Row row, ValueSetter writer, Target target, int index) {
        String field = field(row, columns.get(target.source()).position());
        if (field != null && TextProfile.isMissing(Texts.strip(field)) && Kind.of(target.field()) != Kind.TEXT) {
            field = null;
        }
        target.set(writer, index, field, file(), row.line());
    }

    /** The data rows of a CSV file: each as wide as the header, with blank rows and the footer left out. */
    private final class DataRows implements ParsedAhead.Parser<Row> {
        private final CsvRecords records = new CsvRecords(text, layout.dialect(), layout.headerLine());
        private final int width = layout.names().size();
        private final int namedWidth =
                layout.headerLine() > 0 ? new Row(0, new ArrayList<>(layout.names())).usedWidth() : width;
        private final Deque<Row> ahead = new ArrayDeque<>();
        private long emptyRows;
        private long firstEmptyLine;

        DataRows() throws IOException {
            if (layout.headerLine() > 0) {

                records.next();
            }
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
                throw file().error(
                                row.line(),
                                "the row has %s, but the header has %d. %s"
                                        .formatted(Texts.count(size, "field"), width, next));
            }
            return row;
        }

        private boolean isData(Row row) {
            // A lone pair of quotes is how a file of one column spells an empty row.
            if (!row.isBlank() || (width == 1 && "".equals(row.fields().get(0)))) {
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

        void reportEmptyRows(Consumer<String> omissions) {
            if (emptyRows > 0) {
                omissions.accept("%s: left out %s, the first on line %d. --keep-empty-rows loads them as nulls."
                        .formatted(file().name(), Texts.count(emptyRows, "empty row"), firstEmptyLine));
            }
        }

        @Override
        public void close() throws IOException {
            records.close();
        }
    }
}
