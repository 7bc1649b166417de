package dev.sarissa.sql.input;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CloseableIterator;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.sarissa.sql.value.Texts;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The records of a CSV file from some line on, as FastCSV splits them. */
final class CsvRecords extends AbstractBaseCsvCallbackHandler<CsvRecords.Row> implements Closeable {
    private static final int FIELD_CHARS_MAX = 256 << 20;

    private final InputFile file;
    private final Dialect dialect;
    private final CloseableIterator<Row> rows;
    private long linesSkipped;
    private Row row = new Row(0, List.of());

    /**
     * How fields are written.
     *
     * @param padded whether space may stand around a quoted field
     * @param spaced whether a space follows each delimiter
     */
    record Dialect(char delimiter, boolean quoting, boolean padded, boolean spaced) {}

    /** A record and the line on which it starts. A field that is empty and not quoted is null. */
    record Row(long line, List<@Nullable String> fields) implements TextSource.Row {
        @Nullable
        String field(int index) {
            return index < fields.size() ? fields.get(index) : null;
        }

        @Override
        public @Nullable String value(InputSource.Column column) {
            return field(column.position());
        }

        /** A field without the space around it; empty if it is null or absent. */
        String stripped(int index) {
            String text = field(index);
            return text == null ? "" : Texts.strip(text);
        }

        List<String> stripped() {
            return IntStream.range(0, fields.size()).mapToObj(this::stripped).toList();
        }

        /** The number of fields that hold more than space. */
        int filled() {
            return fields.size() - Collections.frequency(stripped(), "");
        }

        /** The number of fields up to the last that is filled. */
        int usedWidth() {
            int used = fields.size();
            while (used > 0 && stripped(used - 1).isEmpty()) {
                used--;
            }
            return used;
        }

        @Override
        public long chars() {
            long chars = (long) Long.BYTES * fields.size();
            for (String field : fields) {
                chars += field == null ? 0 : field.length();
            }
            return chars;
        }

        boolean isBlank() {
            return stripped(0).isEmpty() && filled() == 0;
        }
    }

    /** Quotes before {@code firstLine} mean nothing. */
    CsvRecords(TextFile source, Dialect dialect, long firstLine) throws IOException {
        this.file = source.file();
        this.dialect = dialect;
        BufferedReader text = source.open();
        while (linesSkipped + 1 < firstLine && text.readLine() != null) {
            linesSkipped++;
        }
        this.rows = CsvReader.builder()
                .fieldSeparator(dialect.delimiter())
                .quoteCharacter(dialect.quoting() ? '"' : TextFile.NO_CHARACTER)
                .trimWhitespacesAroundQuotes(dialect.padded() || dialect.spaced())
                .allowUnclosedQuote(false)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(FIELD_CHARS_MAX)
                .build(this, text)
                .iterator();
    }

    @Nullable
    Row next() throws IOException {
        try {
            return rows.hasNext() ? rows.next() : null;
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (CsvParseException e) {
            // The library tells its failures apart only by their words.
            String problem = switch (String.valueOf(e.getMessage()).split(" ", 2)[0]) {
                case "Unclosed" -> "a quote opens here and is never closed. Complete the line, or give --no-quoting";
                case "Unexpected" ->
                    "text follows the closing quote of a field. Double each quote inside a field, or give --no-quoting";
                case "The" -> "a field is longer than 256 MiB. Look for a quote that is never closed";
                default -> throw e;
            };
            throw file.error(row.line(), problem);
        }
    }

    @Override
    protected void handleBegin(long line) {
        row = new Row(linesSkipped + line, new ArrayList<>(row.fields().size()));
    }

    @Override
    protected void handleField(int index, char[] text, int start, int length, boolean quoted) {
        int space = dialect.spaced() && !quoted && length > 0 && text[start] == ' ' && index > 0 ? 1 : 0;
        row.fields().add(length == space && !quoted ? null : new String(text, start + space, length - space));
    }

    @Override
    protected void handleEmpty() {
        row.fields().add(null);
    }

    @Override
    protected Row buildRecord() {
        return row;
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }
}
