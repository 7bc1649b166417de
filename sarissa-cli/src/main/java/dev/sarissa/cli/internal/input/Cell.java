package dev.sarissa.cli.internal.input;

import dev.sarissa.cli.internal.value.Texts;
import org.jspecify.annotations.Nullable;

/** A field and its line, kept as the example for a message. */
record Cell(String text, long line) {
    /** Keeps the first example. */
    static Cell first(@Nullable Cell kept, String text, long line) {
        return kept != null ? kept : new Cell(text, line);
    }

    String quoted() {
        return Texts.quote(text);
    }
}
