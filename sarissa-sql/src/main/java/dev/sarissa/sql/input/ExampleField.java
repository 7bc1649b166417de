package dev.sarissa.sql.input;

import dev.sarissa.sql.value.Texts;
import org.jspecify.annotations.Nullable;

/** A field and its line, kept as the example for a message. */
record ExampleField(String text, long line) {
    /** Keeps the first example. */
    static ExampleField first(@Nullable ExampleField kept, String text, long line) {
        return kept != null ? kept : new ExampleField(text, line);
    }

    /** Words a warning about it. */
    String note(InputFile file, InputSource.Target target, String remark) {
        return "%s, line %d: in column '%s', %s %s."
                .formatted(file.name(), line, target.field().getName(), quoted(), remark);
    }

    String quoted() {
        return Texts.quote(text);
    }
}
