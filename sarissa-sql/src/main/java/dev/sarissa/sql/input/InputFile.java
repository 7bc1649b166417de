package dev.sarissa.sql.input;

import com.github.luben.zstd.ZstdInputStream;
import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.Texts;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file that can be read any number of times.
 *
 * @param name what the user calls it
 */
record InputFile(String name, Path path, Partition partition) {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final String GZIP = "1f8b";
    private static final String ZSTD = "28b52ffd";
    private static final String ARROW_FILE = "4152524f5731";
    private static final Map<String, String> FOREIGN = Map.of(
            "504b0304", "a ZIP archive or a workbook. Unpack it, or save the sheet as CSV",
            "d0cf11e0", "an Excel workbook. Save the sheet as CSV",
            "fd377a58", "compressed with xz. Pipe it in: xz -dc FILE | sarissa … -",
            "425a6839", "compressed with bzip2. Pipe it in: bzip2 -dc FILE | sarissa … -");

    static InputFile under(Path folder, Path file) {
        return new InputFile(file.toString(), file, Partition.of(folder.relativize(file)));
    }

    /** Opens the content, decompressed. */
    InputStream open() throws IOException {
        String head = head(Files.newInputStream(path));
        InputStream raw = new BufferedInputStream(Files.newInputStream(path), BUFFER_BYTES);
        try {
            // Unlike the JDK's reader, this one refuses what follows a damaged member, rather than ignore it.
            return head.startsWith(GZIP)
                    ? new GzipCompressorInputStream(raw, true)
                    : head.startsWith(ZSTD) ? new ZstdInputStream(raw) : raw;
        } catch (IOException e) {
            raw.close();
            throw e;
        }
    }

    boolean isCompressed() throws IOException {
        return Stream.of(GZIP, ZSTD).anyMatch(head(Files.newInputStream(path))::startsWith);
    }

    boolean isArrowFile() throws IOException {
        return head(open()).startsWith(ARROW_FILE);
    }

    /** The format by the first bytes or else by the name; null for text that may be either JSON or CSV. */
    @Nullable
    InputFormat format() throws IOException {
        String head = head(open());
        if (head.isEmpty()) {
            throw error("it is empty. Give a file that has at least a header");
        } else if (head.startsWith("5041523115") || head.startsWith("5041523119")) {
            return InputFormat.PARQUET;
        } else if (head.startsWith(ARROW_FILE) || head.startsWith("ffffffff")) {
            return InputFormat.ARROW;
        }
        String foreign = FOREIGN.get(head.substring(0, Math.min(8, head.length())));
        if (foreign != null) {
            throw error("it is " + foreign);
        }
        return InputFormat.ofName(name);
    }

    /** The first bytes, in hexadecimal. */
    private static String head(InputStream content) throws IOException {
        try (content) {
            return HexFormat.of().formatHex(content.readNBytes(8));
        }
    }

    InvalidInputException error(String problem) {
        return new InvalidInputException("Cannot load %s: %s.".formatted(name, problem));
    }

    InvalidInputException error(long line, String problem) {
        return new InvalidInputException("Cannot load %s, line %d: %s.".formatted(name, line, problem));
    }

    InvalidInputException unreadable(Exception cause) {
        String reason = cause instanceof AccessDeniedException
                ? "permission is denied"
                : Objects.requireNonNullElse(cause.getMessage(), "it ends too soon")
                        .replace(path.toAbsolutePath().toString(), name);
        return new InvalidInputException(
                "Cannot load %s: %s. Check that the file is complete and readable, or name its format with --format."
                        .formatted(name, Texts.shorten(reason, 300).replaceFirst("\\.$", "")),
                cause);
    }
}
