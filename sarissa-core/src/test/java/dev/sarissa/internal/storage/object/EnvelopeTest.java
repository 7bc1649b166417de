package dev.sarissa.internal.storage.object;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.UnsupportedFeatureException;
import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

class EnvelopeTest {
    private static final String TEXT = "compressible ".repeat(40);
    private static final byte[] SEALED = Envelope.seal("a/b", ObjectKind.NODE, new Encoder().text(TEXT));

    private static String open(String path, ObjectKind kind, byte[] bytes) {
        return Envelope.open("/table", path, kind, bytes, Decoder::text);
    }

    @Test
    void compressesAndRoundTrips() {
        assertThat(SEALED.length).isLessThan(TEXT.length() / 4);
        assertThat(open("a/b", ObjectKind.NODE, SEALED)).isEqualTo(TEXT);
    }

    @Test
    void namesTheFileForEveryFlippedBitAndEveryTruncation() {
        for (int i = 0; i < SEALED.length; i++) {
            byte[] flipped = SEALED.clone();
            flipped[i] ^= (byte) (1 << i % 8);
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(SEALED, i))) {
                assertThatThrownBy(() -> open("a/b", ObjectKind.NODE, damaged))
                        .isInstanceOf(CorruptTableException.class)
                        .hasMessageContaining("/table/a/b");
            }
        }
    }

    @Test
    void refusesAnIntactObjectAtAnotherPathOrOfAnotherKind() {
        assertThatThrownBy(() -> open("a/c", ObjectKind.NODE, SEALED)).isInstanceOf(CorruptTableException.class);
        assertThatThrownBy(() -> open("a/b", ObjectKind.ROOT, SEALED)).hasMessageContaining("not of the kind ROOT");
    }

    @Test
    void refusesANewerFormatVersion() {
        byte[] newer = SEALED.clone();
        newer[4] = 2;
        CRC32C crc = new CRC32C();
        crc.update("a/b".getBytes(UTF_8));
        crc.update(newer, 0, newer.length - 4);
        ByteBuffer.wrap(newer).order(ByteOrder.LITTLE_ENDIAN).putInt(newer.length - 4, (int) crc.getValue());
        assertThatThrownBy(() -> open("a/b", ObjectKind.NODE, newer))
                .isInstanceOf(UnsupportedFeatureException.class)
                .hasMessageContaining("format version 2");
    }

    @Test
    void numbersRoundTripAtTheirEdges() {
        long[] edges = {0, 1, -1, 127, 128, Integer.MAX_VALUE, Long.MAX_VALUE, Long.MIN_VALUE};
        Encoder out = new Encoder();
        LongStream.of(edges)
                .forEach(value -> out.number(value).signed(value).delta(value).fixed64(value));
        Decoder in = new Decoder(out.toByteArray());
        for (long value : edges) {
            assertThat(List.of(in.number(), in.signed(), in.delta(), in.fixed64()))
                    .containsOnly(value);
        }
    }

    @Test
    void anIdKeepsItsTimeAndOwnerThroughItsName() {
        try (Environment environment = new SystemEnvironment(1)) {
            ObjectId id = ObjectId.parse(
                            ObjectId.next(environment, 0xabcdef, 1L << 43).toString())
                    .orElseThrow();
            assertThat(id.millis()).isEqualTo(1L << 43);
            assertThat(id.owner()).isEqualTo(0xabcdef);
        }
    }
}
