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
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;

/** A file as text, in the character set of its byte order mark, or else that of the option, or else UTF-8. */
record InputText(InputFile file) {
    /** Half of a surrogate pair, which no decoded text holds on its own. */
    static final char NO_CHARACTER = Character.MAX_LOW_SURROGATE;

    private static final int START_BYTES = 1024;

    BufferedReader open() throws IOException {
        BOMInputStream bytes = afterMark();
        return new BufferedReader(new InputStreamReader(bytes, charset(bytes).newDecoder()));
    }

    private Charset charset(BOMInputStream bytes) throws IOException {
        return Charsets.toCharset(bytes.getBOMCharsetName(), Charsets.toCharset(file.options().encoding, UTF_8));
    }

    private BOMInputStream afterMark() throws IOException {
        return BOMInputStream.builder()
                .setInputStream(file.open())
                .setByteOrderMarks(ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE, UTF_32LE, UTF_32BE)
                .get();
    }

    /** The start of the text, in which a byte that does not decode is let pass. */
    String start() throws IOException {
        try (BOMInputStream bytes = afterMark()) {
            String start = new String(bytes.readNBytes(START_BYTES), charset(bytes));
            // UTF-16 with no mark can be valid UTF-8 too.
            if (file.options().encoding == null && !bytes.hasBOM() && start.matches("(?s)[^\\n]*\\x00.*")) {
                throw file.error(1, "it holds zero bytes, as UTF-16 does. Name the character set with --encoding");
            }
            return start;
        }
    }

    /** Finds the first line that does not decode. */
    InvalidInputException undecodable() throws IOException {
        try (BOMInputStream bytes = afterMark()) {
            CharsetDecoder marking = charset(bytes).newDecoder().replaceWith(String.valueOf(NO_CHARACTER));
            marking.onMalformedInput(CodingErrorAction.REPLACE).onUnmappableCharacter(CodingErrorAction.REPLACE);
            BufferedReader text = new BufferedReader(new InputStreamReader(bytes, marking));
            long sound = text.lines()
                    .takeWhile(line -> line.codePoints().noneMatch(c -> c == NO_CHARACTER))
                    .count();
            String next = "Repair the line, or name the character set, as in --encoding windows-1252";
            return file.error(sound + 1, "it is not valid %s. %s", marking.charset(), next);
        }
    }
}
