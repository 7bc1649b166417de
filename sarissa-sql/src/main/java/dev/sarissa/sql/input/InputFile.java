package dev.sarissa.sql.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_32BE;
import static org.apache.commons.io.ByteOrderMark.UTF_32LE;

import com.github.luben.zstd.ZstdInputStream;
import com.google.errorprone.annotations.FormatMethod;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.sql.internal.DuckDb;
import dev.sarissa.sql.value.Texts;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file that can be read any number of times, as bytes or as text.
 *
 * @param name what the user calls it
 * @param below its path below the folder that the user gave, if any
 */
record InputFile(String name, Path path, Path below, Load load) {
    /** Half of a surrogate pair, which no decoded text holds on its own. */
    static final char NO_CHARACTER = Character.MAX_LOW_SURROGATE;

    private static final int BUFFER_BYTES = 1 << 16;
    private static final int START_BYTES = 1024;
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

    /** Opens the text, in the character set of its byte order mark, or else that of the option, or else UTF-8. */
    BufferedReader text() throws IOException {
        BOMInputStream bytes = afterMark();
        return new BufferedReader(new InputStreamReader(bytes, charset(bytes).newDecoder()));
    }

    private Charset charset(BOMInputStream bytes) throws IOException {
        return Charsets.toCharset(bytes.getBOMCharsetName(), Charsets.toCharset(options().encoding, UTF_8));
    }

    private BOMInputStream afterMark() throws IOException {
        return BOMInputStream.builder()
                .setInputStream(open())
                .setByteOrderMarks(ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE, UTF_32LE, UTF_32BE)
                .get();
    }

    /** The start of the text, in which a byte that does not decode is let pass. */
    String start() throws IOException {
        try (BOMInputStream bytes = afterMark()) {
            String start = new String(bytes.readNBytes(START_BYTES), charset(bytes));
            // UTF-16 with no mark can be valid UTF-8 too.
            if (options().encoding == null && !bytes.hasBOM() && start.matches("(?s)[^\\n]*\\x00.*")) {
                throw error(1, "it holds zero bytes, as UTF-16 does. Name the character set with --encoding");
            }
            return start;
        }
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
                throw Uncheck.get(this::undecodable);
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

    /** Finds the first line that does not decode. */
    private InvalidInputException undecodable() throws IOException {
        try (BOMInputStream bytes = afterMark()) {
            CharsetDecoder marking = charset(bytes).newDecoder().replaceWith(String.valueOf(NO_CHARACTER));
            marking.onMalformedInput(CodingErrorAction.REPLACE).onUnmappableCharacter(CodingErrorAction.REPLACE);
            BufferedReader text = new BufferedReader(new InputStreamReader(bytes, marking));
            long sound = text.lines()
                    .takeWhile(line -> line.codePoints().noneMatch(c -> c == NO_CHARACTER))
                    .count();
            String next = "Repair the line, or name the character set with --encoding";
            return error(sound + 1, "it is not valid %s. %s", marking.charset(), next);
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
