package dev.sarissa.sql.value;

import dev.sarissa.types.Extensions;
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
    UUID,
    LIST,
    MAP,
    STRUCT,
    OTHER;

    public static Kind of(Field field) {
        return switch (field.getType().getTypeID()) {
            case Null -> NULL;
            case Bool -> BOOLEAN;
            case Int -> INTEGER;
            case FloatingPoint -> FLOAT;
            case Decimal -> DECIMAL;
            case Utf8, LargeUtf8 -> TEXT;
            case Binary, LargeBinary -> BINARY;
            case FixedSizeBinary -> Extensions.isUuid(field) ? UUID : BINARY;
            case Date -> DATE;
            case Time -> TIME;
            case Timestamp -> TIMESTAMP;
            case Duration -> DURATION;
            case List, LargeList, FixedSizeList -> LIST;
            case Map -> MAP;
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
