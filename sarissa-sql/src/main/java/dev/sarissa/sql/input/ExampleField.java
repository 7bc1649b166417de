package dev.sarissa.sql.input;

import dev.sarissa.sql.value.Texts;
import org.jspecify.annotations.Nullable;

/** A field and its line, kept as the example for a message. */
record ExampleField(String text, long line) {
    /** Keeps the first example. */
    static ExampleField first(@Nullable ExampleField kept, Object value, long line) {
        return kept != null ? kept : new ExampleField(Texts.of(value), line);
    }

    /** Words a warning about it. */
    String note(InputFile file, String column, String remark) {
        return "%s, line %d: in column '%s', %s %s.".formatted(file.name(), line, column, quoted(), remark);
    }

    String quoted() {
        return Texts.quote(text);
    }
}
