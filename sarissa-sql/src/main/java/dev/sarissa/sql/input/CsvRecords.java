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
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The records of a CSV file from some line on, as FastCSV splits them. */
final class CsvRecords extends AbstractBaseCsvCallbackHandler<CsvRecords.Row> implements Closeable {
    private static final int FIELD_CHARS_MAX = 256 << 20;

    private final Dialect dialect;
    private final CloseableIterator<Row> rows;
    private long linesSkipped;
    private List<@Nullable String> fields = List.of();
    private long chars;

    /**
     * How fields are written.
     *
     * @param padded whether space may stand around a quoted field
     * @param spaced whether a space follows each delimiter
     */
    record Dialect(InputFile file, char delimiter, boolean padded, boolean spaced) {}

    /** A record and the line on which it starts. A field that is empty and not quoted is null. */
    record Row(long line, List<@Nullable String> fields, long chars) implements TextSource.Row {
        int width() {
            return fields.size();
        }

        @Override
        public @Nullable String value(InputSource.Column column) {
            return field(column.position());
        }

        @Nullable
        String field(int index) {
            return index < width() ? fields.get(index) : null;
        }

        /** A field without the space around it; empty if it is null or absent. */
        String stripped(int index) {
            return Texts.strip(Objects.toString(field(index), ""));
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

        boolean isBlank() {
            return stripped(0).isEmpty() && filled() == 0;
        }
    }

    /** Quotes before {@code firstLine} mean nothing. */
    CsvRecords(Dialect dialect, long firstLine) throws IOException {
        this.dialect = dialect;
        BufferedReader text = dialect.file().text().open();
        while (linesSkipped + 1 < firstLine && text.readLine() != null) {
            linesSkipped++;
        }
        this.rows = CsvReader.builder()
                .fieldSeparator(dialect.delimiter())
                .quoteCharacter(dialect.file().options().noQuoting ? InputText.NO_CHARACTER : '"')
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
    Row next() {
        try {
            return rows.hasNext() ? rows.next() : null;
        } catch (CsvParseException e) {
            // The library tells its failures apart only by their words.
            String problem = switch (String.valueOf(e.getMessage()).split(" ", 2)[0]) {
                case "Unclosed" -> "a quote opens here and is never closed. Complete the line, or give --no-quoting";
                case "Unexpected" ->
                    "text follows the closing quote of a field. Double each quote inside a field, or give --no-quoting";
                case "The" -> "a field is longer than 256 MiB. Look for a quote that is never closed";
                default -> throw e;
            };
            throw dialect.file().error(linesSkipped + getStartingLineNumber(), "%s", problem);
        }
    }

    @Override
    protected void handleBegin(long line) {
        fields = new ArrayList<>(fields.size());
        chars = 0;
    }

    @Override
    protected void handleField(int index, char[] text, int start, int length, boolean quoted) {
        int space = dialect.spaced() && !quoted && length > 0 && text[start] == ' ' && index > 0 ? 1 : 0;
        chars += length;
        fields.add(length == space && !quoted ? null : new String(text, start + space, length - space));
    }

    @Override
    protected void handleEmpty() {
        fields.add(null);
    }

    @Override
    protected Row buildRecord() {
        return new Row(linesSkipped + getStartingLineNumber(), fields, chars + (long) Long.BYTES * fields.size());
    }

    @Override
    public void close() throws IOException {
        rows.close();
    }
}
