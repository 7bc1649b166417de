package dev.sarissa.internal.lance.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.object.Encoder;
import dev.sarissa.internal.object.MalformedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MalformedPageTest {
    private static void assertRefused(ThrowingCallable read) {
        assertThatThrownBy(read).isInstanceOf(MalformedException.class);
    }

    /** A chunk of some values whose buffers have these sizes, followed by bytes that belong to other rows. */
    private static Chunk.Part values(int count, int size, int nextSize) {
        byte[] bytes = new byte[8192];
        Arrays.fill(bytes, (byte) 1);
        Words.set(bytes, Short.BYTES, Short.BYTES, size);
        Words.set(bytes, 2 * Short.BYTES, Short.BYTES, nextSize);
        Chunk chunk = new Chunk();
        chunk.enter(bytes, 0, Long.BYTES + Chunk.padded(size) + Chunk.padded(nextSize), count, false, 2);
        return chunk.values();
    }

    @Test
    void numbersComeFromTheirOwnBuffer() {
        long[] out = new long[FastLanes.BLOCK_VALUES];
        new Numbers.Runs(8).decode(values(16, 16, 16), out);
        assertThat(out).startsWith(1, 1, 1);

        assertRefused(() -> new Numbers.Runs(8).decode(values(16, 16, 8), out));
        assertRefused(() -> new Numbers.PackedAlike(16, 2).decode(values(1024, 128, 0), out));
        assertRefused(() -> new Numbers.PackedAlike(16, 2).get(values(1024, 128, 0), 1023));
        assertRefused(() -> new Numbers.Packed(64).get(values(1, 8, 0), 0));
    }

    @Test
    void buffersLieInTheirFile(@TempDir Path directory) throws IOException {
        try (FileWindow file = new FileWindow(Files.write(directory.resolve("file"), new byte[10]), 10)) {
            assertThat(Extents.within(file, new long[] {2}, new long[] {8}).count())
                    .isOne();

            assertRefused(() -> Extents.within(file, new long[] {2}, new long[] {9}));
            assertRefused(() -> Extents.within(file, new long[] {Long.MAX_VALUE}, new long[] {8}));
            assertRefused(() -> Extents.within(file, new long[] {2, 4}, new long[] {2}));
        }
    }

    @Test
    void aNumberEndsWithinItsMessage() {
        assertRefused(() -> Proto.number(ByteBuffer.wrap(new byte[] {8, -1}), 1));
    }

    @Test
    void listsWithinListsAreLeftToLance() {
        byte[] encoding = {0x0a, 2, 8, 32};
        for (int depth = 1; depth < 4; depth++) {
            Encoder list = new Encoder().number(8).number(1).number(0x12).bytes(encoding);
            encoding = new Encoder().number(0x5a).nested(list).toByteArray();
            assertThat(Encodings.flatBits(new Proto(ByteBuffer.wrap(encoding)))).isEqualTo(depth == 1 ? 32 : 0);
        }
    }
}
