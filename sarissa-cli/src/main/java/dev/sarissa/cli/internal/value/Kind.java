package dev.sarissa.cli.internal.value;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;

/** Families of Arrow types that hold the same sort of value. */
public enum Kind {
    NULL,
    BOOLEAN,
    INTEGER,
    FLOAT,
    DECIMAL,
    TEXT,
    BINARY,
    DATE,
    TIME,
    TIMESTAMP,
    DURATION,
    LIST,
    STRUCT,
    OTHER;

    public static Kind of(Field field) {
        return switch (field.getType().getTypeID()) {
            case Null -> NULL;
            case Bool -> BOOLEAN;
            case Int -> INTEGER;
            case FloatingPoint -> FLOAT;
            case Decimal -> DECIMAL;
            case Utf8, LargeUtf8, Utf8View -> TEXT;
            case Binary, LargeBinary, BinaryView, FixedSizeBinary -> BINARY;
            case Date -> DATE;
            case Time -> TIME;
            case Timestamp -> TIMESTAMP;
            case Duration -> DURATION;
            case List, LargeList, FixedSizeList, Map -> LIST;
            case Struct -> STRUCT;
            default -> OTHER;
        };
    }

    public boolean isNumber() {
        return this == INTEGER || this == FLOAT || this == DECIMAL;
    }

    public boolean hasDate() {
        return this == DATE || this == TIMESTAMP;
    }
}
