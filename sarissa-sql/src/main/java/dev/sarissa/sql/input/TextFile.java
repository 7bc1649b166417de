package dev.sarissa.sql.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file of text whose every byte is known to decode. */
record TextFile(InputFile file, Charset charset) {
    private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");
    private static final int BUFFER_LENGTH = 1 << 16;

    /** Finds the character set, unless it is given, and checks the whole file against it. */
    static TextFile of(InputFile file, @Nullable Charset given, Consumer<String> warnings) throws IOException {
        Charset charset = given != null ? given : byFirstBytes(file);
        if (decodes(file, charset, chars -> {})) {
            return new TextFile(file, charset);
        }
        Fault fault = new Fault();
        decodes(file, charset, fault::pass);
        if (given == null && charset.equals(UTF_8) && fault.asciiBefore && decodes(file, WINDOWS_1252, chars -> {})) {
            warnings.accept(
                    "%s is not UTF-8 (line %d), so it is read as Windows-1252. --encoding names another character set."
                            .formatted(file.name(), fault.line));
            return new TextFile(file, WINDOWS_1252);
        }
        throw file.error(
                fault.line,
                "it is not valid %s. Repair the line, or name the character set with --encoding".formatted(charset));
    }

    /** Opens the text, after any byte-order mark. */
    Reader open() throws IOException {
        Reader text = new BufferedReader(new InputStreamReader(file.open(), charset.newDecoder()), BUFFER_LENGTH);
        text.mark(1);
        if (text.read() != 0xfeff) {
            text.reset();
        }
        return text;
    }

    boolean looksLikeJson() throws IOException {
        try (Reader text = open()) {
            char[] start = new char[1024];
            return new String(start, 0, Math.max(0, text.read(start)))
                    .replaceAll("\\s", "")
                    .matches("(?s)\\[?\\{[\"}].*");
        }
    }

    private static Charset byFirstBytes(InputFile file) throws IOException {
        try (InputStream content = file.open()) {
            String head = HexFormat.of().formatHex(content.readNBytes(4));
            if (head.equals("fffe0000") || head.equals("0000feff")) {
                return Charset.forName("UTF-32");
            } else if (head.startsWith("fffe") || head.matches("..00..00")) {
                return StandardCharsets.UTF_16LE;
            }
            return head.startsWith("feff") || head.matches("00..00..") ? StandardCharsets.UTF_16BE : UTF_8;
        }
    }

    /** Whether all of the file decodes. {@code text} is shown what does, up to the first fault. */
    private static boolean decodes(InputFile file, Charset charset, Consumer<CharBuffer> text) throws IOException {
        CharsetDecoder decoder = charset.newDecoder();
        ByteBuffer bytes = ByteBuffer.allocate(BUFFER_LENGTH);
        CharBuffer chars = CharBuffer.allocate(2 * BUFFER_LENGTH);
        try (InputStream content = file.open()) {
            for (int read = 0; read >= 0; bytes.compact()) {
                read = content.read(bytes.array(), bytes.position(), bytes.remaining());
                bytes.position(bytes.position() + Math.max(0, read)).flip();
                CoderResult result = decoder.decode(bytes, chars.clear(), read < 0);
                text.accept(chars.flip());
                if (result.isError()) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Where decoding stopped. */
    private static final class Fault {
        private long line = 1;
        private boolean asciiBefore = true;

        void pass(CharBuffer text) {
            while (text.hasRemaining()) {
                char c = text.get();
                line += c == '\n' ? 1 : 0;
                asciiBefore &= c < 0x80;
            }
        }
    }
}
