package dev.sarissa.sql.input;

import dev.sarissa.sql.value.Texts;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Splits text into records as RFC 4180 does, with any line ending. Unlike the common libraries it tells an empty field
 * from an empty string, and refuses a quote that is never closed.
 */
final class CsvRecords implements Closeable {
    private static final int END = -1;
    private static final int FIELD_CHARS_MAX = 256 << 20;

    private final InputFile file;
    private final Reader text;
    private final Dialect dialect;
    private final char[] buffer = new char[1 << 15];
    private final StringBuilder field = new StringBuilder();
    private int position;
    private int limit;
    private long line = 1;

    /**
     * How fields are written.
     *
     * @param spaced whether a space follows each delimiter
     */
    record Dialect(char delimiter, boolean quoting, boolean spaced) {}

    /** A record and the line on which it starts. A field that is empty and not quoted is null. */
    record Row(long line, List<@Nullable String> fields) {
        /** A field without the space around it; empty if it is null or absent. */
        String stripped(int index) {
            String text = index < fields.size() ? fields.get(index) : null;
            return text == null ? "" : Texts.strip(text);
        }

        /** The number of fields that hold more than space. */
        int filled() {
            return (int) IntStream.range(0, fields.size())
                    .filter(i -> !stripped(i).isEmpty())
                    .count();
        }

        /** Roughly the size that its cells take. */
        long chars() {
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

    CsvRecords(TextFile source, Dialect dialect) throws IOException {
        this.file = source.file();
        this.text = source.open();
        this.dialect = dialect;
    }

    /** Skips to the start of a line, whatever quotes come before it. */
    void skipTo(long target) throws IOException {
        while (line < target && peek() != END) {
            endLine(read());
        }
    }

    @Nullable
    Row next() throws IOException {
        if (peek() == END) {
            return null;
        }
        Row row = new Row(line, new ArrayList<>());
        while (true) {
            row.fields().add(dialect.quoting() && peek() == '"' ? quotedField() : plainField());
            int c = read();
            if (c != dialect.delimiter()) {
                endLine(c);
                return row;
            }
            if (dialect.spaced() && peek() == ' ') {
                read();
            }
        }
    }

    private @Nullable String plainField() throws IOException {
        field.setLength(0);
        while (peek() != END) {
            int start = position;
            position = find(dialect.delimiter());
            if (position < limit && field.isEmpty()) {
                return position == start ? null : new String(buffer, start, position - start);
            }
            field.append(buffer, start, position - start);
            checkLength(line);
            if (position < limit) {
                break;
            }
        }
        return field.isEmpty() ? null : field.toString();
    }

    private String quotedField() throws IOException {
        long start = line;
        field.setLength(0);
        read();
        for (int c = readPastText(); c != '"' || peek() == '"'; c = readPastText()) {
            if (c == END) {
                throw file.error(
                        start, "a quote opens here and is never closed. Complete the line, or give --no-quoting");
            } else if (c == '"') {
                read();
            } else if (c == '\n' || (c == '\r' && peek() != '\n')) {
                line++;
            }
            field.append((char) c);
            checkLength(start);
        }
        checkLength(start);
        while (peek() == ' ' && dialect.delimiter() != ' ') {
            read();
        }
        if (peek() != END && !endsField(peek())) {
            throw file.error(
                    start,
                    "text follows the closing quote of a field. Double each quote inside a field, or give --no-quoting");
        }
        return field.toString();
    }

    /** Adds the buffer's next run of ordinary characters to a quoted field, and reads what follows it. */
    private int readPastText() throws IOException {
        int end = find('"');
        field.append(buffer, position, end - position);
        position = end;
        return read();
    }

    /** The position of the next such mark or line ending in the buffer, or else its limit. */
    private int find(char mark) {
        for (int i = position; i < limit; i++) {
            char c = buffer[i];
            if (c == mark || c == '\n' || c == '\r') {
                return i;
            }
        }
        return limit;
    }

    private void checkLength(long start) {
        if (field.length() > FIELD_CHARS_MAX) {
            throw file.error(start, "a field is longer than 256 MiB. Look for a quote that is never closed");
        }
    }

    private boolean endsField(int c) {
        return c == dialect.delimiter() || c == '\n' || c == '\r';
    }

    private void endLine(int c) throws IOException {
        if (c == '\r' && peek() == '\n') {
            read();
        }
        if (c == '\r' || c == '\n') {
            line++;
        }
    }

    private int peek() throws IOException {
        if (position == limit) {
            position = 0;
            limit = Math.max(0, text.read(buffer));
        }
        return position < limit ? buffer[position] : END;
    }

    private int read() throws IOException {
        int c = peek();
        position += c == END ? 0 : 1;
        return c;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
