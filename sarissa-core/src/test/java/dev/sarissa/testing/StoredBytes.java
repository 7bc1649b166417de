package dev.sarissa.testing;

import com.github.luben.zstd.Zstd;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.Stream;

/** Searches every file of a table, with the metadata's compression undone. */
public final class StoredBytes {
    private static final String METADATA = "SRSA";
    private static final String ZSTD_FRAME = text(new byte[] {0x28, (byte) 0xb5, 0x2f, (byte) 0xfd});

    private StoredBytes() {}

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }

    /** A file's bytes, one to a character. */
    public static String content(byte[] file) {
        String content = text(file);
        if (!content.startsWith(METADATA) || content.charAt(6) != 1) {
            return content;
        }
        int frame = content.indexOf(ZSTD_FRAME);
        return text(Zstd.decompress(Arrays.copyOfRange(file, frame, file.length - Integer.BYTES), 1 << 22));
    }

    /** Whether a file has some bytes. */
    public static boolean has(byte[] file, byte[] wanted) {
        return content(file).contains(text(wanted));
    }

    /** Whether a file has a number as data, as a bound or as text. */
    public static boolean has(byte[] file, long wanted) {
        return Stream.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)
                        .anyMatch(order -> has(
                                file,
                                ByteBuffer.allocate(Long.BYTES)
                                        .order(order)
                                        .putLong(wanted)
                                        .array()))
                || has(file, Long.toString(wanted).getBytes(StandardCharsets.UTF_8));
    }
}
