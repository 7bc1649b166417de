package dev.sarissa.internal.storage.object;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Decompresses without believing a size that the input merely claims. */
public final class ZstdFrames {
    private static final int BELIEVED_BYTES = 1 << 20;
    private static final int BELIEVED_RATIO = 64;

    private ZstdFrames() {}

    /** The content of a frame, which must be of this length. If that is unlikely, memory is taken as content arrives. */
    public static byte[] expand(byte[] bytes, int start, int packedLength, int length) {
        try {
            if (length <= BELIEVED_BYTES + (long) BELIEVED_RATIO * packedLength) {
                byte[] content = new byte[length];
                if (Zstd.decompressByteArray(content, 0, length, bytes, start, packedLength) == length) {
                    return content;
                }
            } else {
                try (InputStream in =
                        new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(bytes, start, packedLength))) {
                    byte[] content = in.readNBytes(length);
                    if (content.length == length && in.read() < 0) {
                        return content;
                    }
                }
            }
        } catch (IOException | ZstdException e) {
            throw new MalformedException("it does not decompress", e);
        }
        throw new MalformedException("its length is wrong");
    }
}
