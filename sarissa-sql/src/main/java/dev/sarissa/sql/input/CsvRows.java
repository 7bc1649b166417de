package dev.sarissa.sql.input;

import dev.sarissa.sql.input.CsvRecords.Row;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The data rows of a CSV file: each as wide as the header, with blank rows and the footer left out. */
final class CsvRows implements ParsedAhead.Parser<Row> {
    private final InputFile file;
    private final CsvRecords records;
    private final int width;
    private final int namedWidth;
    private final InputOptions options;
    private final Deque<Row> ahead = new ArrayDeque<>();
    private long emptyRows;
    private long firstEmptyLine;

    CsvRows(TextFile text, CsvLayout layout, InputOptions options) throws IOException {
        this.file = text.file();
        this.records = new CsvRecords(text, layout.dialect());
        this.width = layout.names().size();
        this.options = options;
        int named = width;
        while (layout.headerLine() > 0
                && named > 1
                && layout.names().get(named - 1).isEmpty()) {
            named--;
        }
        this.namedWidth = named;
        if (layout.headerLine() > 0) {
            records.skipTo(layout.headerLine());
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
        if (size < namedWidth
                || (size > width
                        && IntStream.range(width, size)
                                .anyMatch(i -> !row.stripped(i).isEmpty()))) {
            String next = size > width
                    ? "Put a field that holds the delimiter in quotes"
                    : "Complete the row; --skip-footer leaves out notes at the end";
            throw file.error(
                    row.line(),
                    "the row has %s, but the header has %d. %s".formatted(Texts.count(size, "field"), width, next));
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

    void reportEmptyRows(Consumer<String> warnings) {
        if (emptyRows > 0) {
            warnings.accept("%s: left out %s, the first on line %d. --keep-empty-rows loads them as nulls."
                    .formatted(file.name(), Texts.count(emptyRows, "empty row"), firstEmptyLine));
        }
    }

    @Override
    public void close() throws IOException {
        records.close();
    }
}
