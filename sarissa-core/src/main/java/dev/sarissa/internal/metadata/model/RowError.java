package dev.sarissa.internal.metadata.model;

import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import java.io.Serializable;

/** What is kept of an error that a function raised on a row. */
public record RowError(String type, String message) implements Serializable {
    public static final RowError NONE = new RowError("", "");
    public static final int TYPE_LENGTH_MAX = 100;
    public static final int MESSAGE_LENGTH_MAX = 500;

    public RowError {
        type = cut(type, TYPE_LENGTH_MAX);
        message = cut(message, MESSAGE_LENGTH_MAX);
    }

    private static String cut(String text, int length) {
        return text.codePointCount(0, text.length()) <= length
                ? text
                : text.substring(0, text.offsetByCodePoints(0, length - 1)) + "…";
    }

    public static RowError read(Decoder in) {
        return new RowError(in.text(), in.text());
    }

    public void write(Encoder out) {
        out.text(type).text(message);
    }

    public int weight() {
        return 2 + type.length() + message.length();
    }
}
