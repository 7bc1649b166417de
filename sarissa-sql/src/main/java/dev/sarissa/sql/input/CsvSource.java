package dev.sarissa.sql.input;

import dev.sarissa.sql.input.CsvRecords.Row;
import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.Kind;
import dev.sarissa.sql.value.NumberText;
import dev.sarissa.sql.value.Texts;
import dev.sarissa.sql.value.ValueSetter;
import java.io.IOException;
import java.util.ArrayList;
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
        CsvRows parser = new CsvRows(text, layout, options);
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
            if (last != null && options.footerRows() == null && isTotal(last)) {
                throw file().error(
                                last.line(),
                                "the last row looks like a total. Give --skip-footer 1 to leave it out, or --skip-footer 0 to load it");
            }
            parser.reportEmptyRows(omissions);
        }
        return profiles;
    }

    private static boolean isTotal(Row row) {
        List<String> labels = IntStream.range(0, row.fields().size())
                .mapToObj(row::stripped)
                .filter(field -> !field.isEmpty()
                        && NumberText.parse(field, '.') == null
                        && NumberText.parse(field, ',') == null)
                .toList();
        return labels.size() == 1
                && row.filled() > 1
                && TOTAL.matcher(labels.get(0)).matches();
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
    public boolean isTyped() {
        return false;
    }

    @Override
    public String placeOf(long row) throws IOException {
        return "line "
                + ParsedAhead.recordAt(new CsvRows(text, layout, options), row).line();
    }

    @Override
    public Pass open(List<Target> targets) throws IOException {
        List<ValueSetter> writers = new ArrayList<>();
        for (Target target : targets) {
            writers.add(columns.get(target.source()).profile().writer(file(), target, hint, warnings));
        }
        return new TextBatches<>(new CsvRows(text, layout, options), Row::chars, (row, index) -> {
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
        try {
            writer.set(target.vector(), target.field(), index, field);
        } catch (BadValueException e) {
            throw file().error(row.line(), target.explain(e));
        }
    }
}
