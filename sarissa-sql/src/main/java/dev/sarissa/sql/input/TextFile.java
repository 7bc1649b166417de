package dev.sarissa.sql.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_32BE;
import static org.apache.commons.io.ByteOrderMark.UTF_32LE;

import dev.sarissa.InvalidInputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.Objects;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** A file of text. Reading it throws a {@code CharacterCodingException} where it is not of its character set. */
record TextFile(InputFile file, Charset charset) {
    /** Half of a surrogate pair, which no decoded text holds on its own. */
    static final char NO_CHARACTER = Character.MAX_LOW_SURROGATE;

    private static final int START_LENGTH = 1024;

    /** Takes the character set of the byte order mark, or else the given one, or else UTF-8. */
    static TextFile of(InputFile file, @Nullable Charset given) throws IOException {
        try (BOMInputStream bytes = afterMark(file)) {
            // UTF-16 with no mark can be valid UTF-8 too.
            if (given == null
                    && !bytes.hasBOM()
                    && new String(bytes.readNBytes(START_LENGTH), UTF_8).matches("(?s)[^\\n]*\\x00.*")) {
                throw file.error(1, "it holds zero bytes, as UTF-16 does. Name the character set with --encoding");
            }
            return new TextFile(
                    file,
                    bytes.hasBOM()
                            ? Charset.forName(bytes.getBOMCharsetName())
                            : Objects.requireNonNullElse(given, UTF_8));
        }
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

    String start() throws IOException {
        try (Reader text = open()) {
            char[] start = new char[START_LENGTH];
            return new String(start, 0, IOUtils.read(text, start));
        }
    }

    /** Finds the first line that does not decode. */
    InvalidInputException undecodable() throws IOException {
        try (BufferedReader text = open(charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(String.valueOf(NO_CHARACTER)))) {
            long sound = text.lines()
                    .takeWhile(line -> line.codePoints().noneMatch(c -> c == NO_CHARACTER))
                    .count();
            return file.error(
                    sound + 1,
                    "it is not valid %s. Repair the line, or name the character set with --encoding"
                            .formatted(charset));
        }
    }

    private static BOMInputStream afterMark(InputFile file) throws IOException {
        return BOMInputStream.builder()
                .setInputStream(file.open())
                .setByteOrderMarks(ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE, UTF_32LE, UTF_32BE)
                .get();
    }
}
