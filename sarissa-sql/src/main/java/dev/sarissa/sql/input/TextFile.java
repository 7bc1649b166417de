package dev.sarissa.sql.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_32BE;
import static org.apache.commons.io.ByteOrderMark.UTF_32LE;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Objects;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** A file of text whose every byte is known to decode. */
record TextFile(InputFile file, Charset charset) {
    /** Half of a surrogate pair, which no decoded text holds on its own. */
    static final char NO_CHARACTER = Character.MAX_LOW_SURROGATE;

    /** Checks the whole file against the character set of its byte order mark, or else the given one, or else UTF-8. */
    static TextFile of(InputFile file, @Nullable Charset given) throws IOException {
        Charset charset;
        try (BOMInputStream bytes = afterMark(file)) {
            charset = bytes.hasBOM()
                    ? Charset.forName(bytes.getBOMCharsetName())
                    : Objects.requireNonNullElse(given, UTF_8);
        }
        TextFile text = new TextFile(file, charset);
        try (Reader all = text.open()) {
            all.transferTo(Writer.nullWriter());
        } catch (CharacterCodingException e) {
            throw file.error(
                    text.firstBadLine(),
                    "it is not valid %s. Repair the line, or name the character set with --encoding"
                            .formatted(charset));
        }
        // UTF-16 with no mark can be valid UTF-8 too.
        if (given == null && text.start().matches("(?s)[^\\n]*\\x00.*")) {
            throw file.error(1, "it holds zero bytes, as UTF-16 does. Name the character set with --encoding");
        }
        return text;
    }

    BufferedReader open() throws IOException {
        return open(charset.newDecoder());
    }

    private BufferedReader open(CharsetDecoder decoder) throws IOException {
        return new BufferedReader(new InputStreamReader(afterMark(file), decoder));
    }

    boolean looksLikeJson() throws IOException {
        return start().replaceAll("\\s", "").matches("(?s)\\[?\\{[\"}].*");
    }

    private String start() throws IOException {
        try (Reader text = open()) {
            char[] start = new char[1024];
            return new String(start, 0, IOUtils.read(text, start));
        }
    }

    private long firstBadLine() throws IOException {
        try (BufferedReader text = open(charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(String.valueOf(NO_CHARACTER)))) {
            return 1
                    + text.lines()
                            .takeWhile(line -> line.codePoints().noneMatch(c -> c == NO_CHARACTER))
                            .count();
        }
    }

    private static BOMInputStream afterMark(InputFile file) throws IOException {
        return BOMInputStream.builder()
                .setInputStream(file.open())
                .setByteOrderMarks(ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE, UTF_32LE, UTF_32BE)
                .get();
    }
}
