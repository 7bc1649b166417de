package dev.sarissa.sql.output;

import java.nio.file.Path;
import java.util.Locale;

/** The formats that a scan can write. */
public enum OutputFormat {
    TABLE,
    CSV,
    JSONL,
    ARROW,
    PARQUET;

    /** The format that a file's name asks for. */
    public static OutputFormat ofFile(Path file) {
        String name = file.toString().toLowerCase(Locale.ROOT);
        return switch (name.substring(name.lastIndexOf('.') + 1)) {
            case "csv" -> CSV;
            case "jsonl", "ndjson", "json" -> JSONL;
            case "arrow", "feather", "ipc" -> ARROW;
            case "parquet" -> PARQUET;
            default -> TABLE;
        };
    }

    public boolean isBinary() {
        return this == ARROW || this == PARQUET;
    }
}
