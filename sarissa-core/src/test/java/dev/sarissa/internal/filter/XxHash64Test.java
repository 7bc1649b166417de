package dev.sarissa.internal.filter;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class XxHash64Test {
    @Test
    void givesThePublishedHashOfNothing() {
        assertThat(XxHash64.of(new byte[0], 0)).isEqualTo(0xEF46DB3751D8E999L);
    }

    /** A Zstandard frame ends with the low half of its content's XXH64. */
    @Test
    void agreesWithZstandardAtEveryLength() {
        byte[] bytes = new byte[200];
        new SplittableRandom(1).nextBytes(bytes);
        for (int length = 0; length < bytes.length; length++) {
            byte[] frame = new byte[512];
            int end = (int) Zstd.compress(frame, Arrays.copyOf(bytes, length), 1, true);
            assertThat((int) XxHash64.of(bytes, length))
                    .isEqualTo(ByteBuffer.wrap(frame)
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .getInt(end - Integer.BYTES));
        }
        assertThat(XxHash64.of(
                        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong()))
                .isEqualTo(XxHash64.of(bytes, Long.BYTES));
    }
}
