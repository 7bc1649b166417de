package dev.sarissa.internal.storage.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import dev.sarissa.CorruptTableException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.UnsupportedFeatureException;
import java.util.function.Function;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The frame around every metadata object: magic number, format version, kind, compression and checksum. The checksum
 * covers the object's path too, so an intact file in the wrong place is caught.
 */
public final class Envelope {
    private static final int MAGIC = 0x41535253; // "SRSA", little-endian.
    private static final int FORMAT_VERSION = 1;
    private static final int COMPRESSION_LEVEL = 1;
    private static final int COMPRESS_FROM_BYTES = 128;
    private static final int PAYLOAD_BYTES_MAX = 1 << 30;

    private Envelope() {}

    public static byte[] seal(String path, ObjectKind kind, Encoder payload) {
        if (payload.length() > PAYLOAD_BYTES_MAX) {
            throw new InvalidInputException(
                    "The metadata object %s would exceed 1 GiB. Make the change in smaller parts.".formatted(path));
        }
        byte[] raw = payload.toByteArray();
        byte[] packed = raw.length < COMPRESS_FROM_BYTES ? raw : Zstd.compress(raw, COMPRESSION_LEVEL);
        boolean compressed = packed.length < raw.length;
        byte[] body = compressed ? packed : raw;
        Encoder out = new Encoder()
                .fixed32(MAGIC)
                .number(FORMAT_VERSION)
                .number(kind.code())
                .flag(compressed)
                .number(raw.length)
                .raw(body, body.length);
        return out.fixed32(checksum(path, out.toByteArray(), 0, out.length())).toByteArray();
    }

    /** Checks an object and parses its payload. An error names the file under {@code location}. */
    public static <T> T open(String location, String path, ObjectKind kind, byte[] bytes, Function<Decoder, T> parse) {
        try {
            Decoder payload = payload(location, path, kind, bytes);
            T value = parse.apply(payload);
            if (payload.remaining() != 0) {
                throw new MalformedException("it has bytes after its end");
            }
            return value;
        } catch (MalformedException e) {
            throw new CorruptTableException(damage(location, path, e.getMessage()) + " " + kind.remedy(), e);
        }
    }

    static String damage(String location, String path, @Nullable String reason) {
        return "The metadata file %s/%s is damaged: %s.".formatted(location, path, reason);
    }

    private static Decoder payload(String location, String path, ObjectKind kind, byte[] bytes) {
        int end = bytes.length - Integer.BYTES;
        Decoder in = new Decoder(bytes, 0, Math.max(0, end));
        if (in.fixed32() != MAGIC) {
            throw new MalformedException("it is not a Sarissa file");
        }
        if (new Decoder(bytes, end, bytes.length).fixed32() != checksum(path, bytes, 0, end)) {
            throw new MalformedException("its checksum does not match, so it was changed or cut short");
        }
        long version = in.number();
        if (version != FORMAT_VERSION) {
            throw new UnsupportedFeatureException(
                    "%s/%s has format version %d, and this release reads version %d. Upgrade Sarissa."
                            .formatted(location, path, version, FORMAT_VERSION));
        }
        if (in.number() != kind.code()) {
            throw new MalformedException("it is not of the kind " + kind);
        }
        boolean compressed = in.flag();
        int length = in.count();
        if (length > PAYLOAD_BYTES_MAX || (!compressed && length != in.remaining())) {
            throw new MalformedException("its length is wrong");
        }
        return compressed ? new Decoder(ZstdFrames.expand(bytes, end - in.remaining(), in.remaining(), length)) : in;
    }

    /** The CRC-32C of where some bytes belong, and then of the bytes. */
    public static int checksum(String place, byte[] bytes, int start, int length) {
        CRC32C crc = new CRC32C();
        crc.update(place.getBytes(UTF_8));
        crc.update(bytes, start, length);
        return (int) crc.getValue();
    }
}
