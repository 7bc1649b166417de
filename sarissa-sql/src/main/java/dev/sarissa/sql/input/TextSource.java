package dev.sarissa.sql.input;

import static java.util.Objects.requireNonNull;

import dev.sarissa.sql.value.BadValueException;
import dev.sarissa.sql.value.ValueSetter;
import java.io.IOException;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** A CSV or JSON file, which has been read once to learn its columns. */
record TextSource(InputFile file, List<Column> columns, IOSupplier<ParsedAhead.Parser<? extends Row>> parser)
        implements InputSource {
    // A batch that has reached either of these takes no further chunk.
    private static final int BATCH_ROWS = 16_384;
    private static final long BATCH_CHARS = 16 << 20;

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
            for (long before = 0; before < index; before++) {
                rows.next();
            }
            Row row = requireNonNull(rows.next(), "it has changed while it was read");
            return "line " + row.line();
        }
    }

    @Override
    public Pass open(List<Target> targets) throws IOException {
        List<ValueSetter> writers = targets.stream()
                .map(target -> requireNonNull(target.source().profile()).writer(file, target))
                .toList();
        ParsedAhead<? extends Row> chunks = new ParsedAhead<>(parser.get());
        return new Pass(() -> fill(chunks, targets, writers), chunks);
    }

    private int fill(ParsedAhead<? extends Row> chunks, List<Target> targets, List<ValueSetter> writers) {
        int count = 0;
        for (long size = 0; count < BATCH_ROWS && size < BATCH_CHARS; ) {
            List<? extends Row> chunk = chunks.next();
            if (chunk.isEmpty()) {
                break;
            }
            for (Row row : chunk) {
                for (int i = 0; i < targets.size(); i++) {
                    write(row, targets.get(i), writers.get(i), count);
                }
                size += row.chars();
                count++;
            }
        }
        return count;
    }

    private void write(Row row, Target target, ValueSetter writer, int index) {
        Object value = row.value(target.source());
        boolean isNull = requireNonNull(target.source().profile()).meansNull(value, target.field());
        try {
            writer.set(target.vector(), target.field(), index, isNull ? null : value);
        } catch (BadValueException e) {
            throw file.error(row.line(), "%s", target.explain(e));
        }
    }
}
