package dev.sarissa.sql.input;

import static java.util.Objects.requireNonNull;

import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.ValueSetter;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A CSV or JSON file, which has been read once to learn its columns. */
record TextSource(
        InputFile file,
        List<Column> columns,
        IOSupplier<ParsedAhead.Parser<? extends Row>> parser,
        Consumer<String> warnings)
        implements InputSource {
    private static final int BATCH_ROWS_MAX = 16_384;
    /** The number of characters after which a batch takes no further row. */
    private static final long BATCH_CHARS_MAX = 16 << 20;

    interface Row {
        /** The line on which it starts. */
        long line();

        /** Roughly the size that its cells take, and never 0. */
        long chars();

        @Nullable
        Object value(Column column);
    }

    @Override
    public String placeOf(long index) throws IOException {
        try (ParsedAhead.Parser<? extends Row> rows = parser.get()) {
            long before = 0;
            for (Row row = rows.next(); row != null; row = rows.next()) {
                if (before++ == index) {
                    return "line " + row.line();
                }
            }
            throw new IOException("it has changed while it was read");
        }
    }

    @Override
    public Pass open(List<Target> targets) throws IOException {
        List<ValueSetter> writers = targets.stream()
                .map(target -> requireNonNull(target.source().profile()).writer(file, target, warnings))
                .toList();
        ParsedAhead<? extends Row> rows = new ParsedAhead<>(parser.get(), Row::chars);
        return new Pass(() -> fill(rows, targets, writers), rows);
    }

    private int fill(ParsedAhead<? extends Row> rows, List<Target> targets, List<ValueSetter> writers)
            throws IOException {
        int count = 0;
        for (long size = 0; count < BATCH_ROWS_MAX && size < BATCH_CHARS_MAX; count++) {
            Row row = rows.next();
            if (row == null) {
                break;
            }
            for (int i = 0; i < targets.size(); i++) {
                write(row, targets.get(i), writers.get(i), count);
            }
            size += row.chars();
        }
        return count;
    }

    private void write(Row row, Target target, ValueSetter writer, int index) {
        Object value = row.value(target.source());
        boolean isNull = requireNonNull(target.source().profile()).meansNull(value, target.field());
        try {
            writer.set(target.vector(), target.field(), index, isNull ? null : value);
        } catch (BadValueException e) {
            throw file.error(row.line(), target.explain(e));
        }
    }
}
