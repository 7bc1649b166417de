package dev.sarissa.sql.input;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdInputStream;
import com.google.errorprone.annotations.FormatMethod;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.sql.internal.DuckDb;
import dev.sarissa.sql.value.Texts;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * A file that can be read any number of times.
 *
 * @param name what the user calls it
 * @param below its path below the folder that the user gave, if any
 */
record InputFile(String name, Path path, Path below, Load load) {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final String GZIP = "1f8b";
    private static final String ZSTD = "28b52ffd";
    private static final String ARROW_FILE = "4152524f5731";
    private static final Map<String, String> FOREIGN = Map.of(
            "504b0304", "a ZIP archive or a workbook. Unpack it, or save the sheet as CSV",
            "d0cf11e0", "an Excel workbook. Save the sheet as CSV",
            "fd377a58", "compressed with xz. Pipe it in: xz -dc FILE | sarissa … -",
            "425a6839", "compressed with bzip2. Pipe it in: bzip2 -dc FILE | sarissa … -");

    InputOptions options() {
        return load.options;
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

    /** The file itself, or a copy that is not compressed. */
    InputFile seekable() throws IOException {
        boolean compressed = Stream.of(GZIP, ZSTD).anyMatch(head(Files.newInputStream(path))::startsWith);
        return compressed ? new InputFile(name, load.copy(open()), below, load) : this;
    }

    boolean isArrowFile() throws IOException {
        return head(open()).startsWith(ARROW_FILE);
    }

    /** The format by the option, the first bytes, or else the name; null for text that may be either JSON or CSV. */
    @Nullable
    InputFormat format() throws IOException {
        String head = head(open());
        String foreign = FOREIGN.get(head.substring(0, Math.min(8, head.length())));
        if (head.isEmpty() || foreign != null) {
            throw error("it is %s", foreign != null ? foreign : "empty. Give a file that has at least a header");
        } else if (options().format != null) {
            return options().format;
        } else if (head.startsWith("5041523115") || head.startsWith("5041523119")) {
            return InputFormat.PARQUET;
        }
        boolean arrow = head.startsWith(ARROW_FILE) || head.startsWith("ffffffff");
        return arrow ? InputFormat.ARROW : InputFormat.ofName(name);
    }

    /** The first bytes, in hexadecimal. */
    private static String head(InputStream content) throws IOException {
        try (content) {
            return HexFormat.of().formatHex(content.readNBytes(8));
        }
    }

    InputText text() {
        return new InputText(this);
    }

    /** Takes a step in reading it. Libraries meet damage with exceptions of many types, also unchecked ones. */
    <T> T reading(Callable<T> step) {
        try {
            return step.call();
        } catch (SarissaException e) {
            throw e;
        } catch (Exception thrown) {
            Exception e = thrown instanceof UncheckedIOException io ? requireNonNull(io.getCause()) : thrown;
            if (e instanceof CharacterCodingException) {
                throw Uncheck.get(text()::undecodable);
            }
            // Arrow's C stream puts DuckDB's message in braces.
            String reason = e.getMessage() == null
                    ? "it ends too soon"
                    : DuckDb.reason(e).replaceFirst("\\.?}$", "");
            reason = e instanceof AccessDeniedException ? "permission is denied" : reason;
            reason = Texts.shorten(reason.replace(path.toAbsolutePath().toString(), name), 300);
            String next = "Check that the file is complete and readable, or name its format with --format";
            throw new InvalidInputException("Cannot load %s: %s. %s.".formatted(name, reason, next), e);
        }
    }

    @FormatMethod
    InvalidInputException error(String problem, Object... values) {
        return new InvalidInputException("Cannot load %s: %s.".formatted(name, problem.formatted(values)));
    }

    @FormatMethod
    InvalidInputException error(long line, String problem, Object... values) {
        return new InvalidInputException(
                "Cannot load %s, line %d: %s.".formatted(name, line, problem.formatted(values)));
    }
}
