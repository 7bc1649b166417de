package dev.sarissa.sql.input;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The formats that can be read. */
public enum InputFormat {
    CSV,
    TSV,
    JSONL,
    PARQUET,
    ARROW;

    /** The format that a file's name claims, compression aside, or null if it claims none. */
    static @Nullable InputFormat ofName(String name) {
        String plain = name.toLowerCase(Locale.ROOT).replaceFirst("\\.(gz|gzip|zst|zstd)$", "");
        return switch (plain.substring(plain.lastIndexOf('.') + 1)) {
            case "csv" -> CSV;
            case "tsv", "tab" -> TSV;
            case "jsonl", "ndjson", "json" -> JSONL;
            case "parquet", "parq", "pq" -> PARQUET;
            case "arrow", "arrows", "feather", "ipc" -> ARROW;
            default -> null;
        };
    }
}
