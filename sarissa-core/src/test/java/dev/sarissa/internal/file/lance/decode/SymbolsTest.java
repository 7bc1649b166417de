package dev.sarissa.internal.file.lance.decode;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.storage.object.MalformedException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SymbolsTest {
    private static final int COUNT = 255;
    private static final int ESCAPE = 255;

    private final SplittableRandom random = new SplittableRandom(1);
    private final ByteBuffer table =
            ByteBuffer.allocate(Long.BYTES + 256 * (Long.BYTES + 1)).order(LITTLE_ENDIAN);
    private final Symbols symbols = symbols();

    private Symbols symbols() {
        table.putInt(1 << 24 | COUNT).putInt(0x46535354);
        random.longs(COUNT).forEach(table::putLong);
        random.ints(COUNT, 1, Long.BYTES + 1).forEach(length -> table.put((byte) length));
        return Symbols.of(ByteString.copyFrom(table.array()));
    }

    /** Escapes fall at every place in a word and in a part, alone and in runs, and before the literal 255. */
    @ParameterizedTest
    @CsvSource({"0, 0", "0.1, 0", "1, 0", "0.3, 0.01", "0.9, 0.5", "1, 1"})
    void expandsAnyMixOfSymbolsAndLiterals(double literalShare, double shareOf255) {
        for (int length = 0; length < 1200; length += 1 + length / 30) {
            ByteArrayOutputStream codes = new ByteArrayOutputStream();
            ByteArrayOutputStream expected = new ByteArrayOutputStream();
            while (codes.size() < length) {
                int code = random.nextInt(COUNT);
                if (random.nextDouble() < literalShare) {
                    code = random.nextDouble() < shareOf255 ? ESCAPE : code;
                    codes.write(ESCAPE);
                    expected.write(code);
                } else {
                    expected.write(table.array(), Long.BYTES * (1 + code), table.get(Long.BYTES * (1 + COUNT) + code));
                }
                codes.write(code);
            }

            assertThat(expand(codes.toByteArray())).isEqualTo(expected.toByteArray());
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 8, 9, 512, 520})
    void aValueMayNotEndWithAnEscape(int length) {
        byte[] codes = new byte[length];
        codes[length - 1] = (byte) ESCAPE;

        assertThatThrownBy(() -> expand(codes)).isInstanceOf(MalformedException.class);
    }

    private byte[] expand(byte[] codes) {
        try (BufferAllocator allocator = new RootAllocator();
                BufferSink out = new BufferSink(allocator, ByteBudget.unlimited(), 0)) {
            symbols.expand(codes, 0, codes.length, out);
            byte[] bytes = new byte[(int) out.size()];
            out.finish().getBytes(0, bytes);
            return bytes;
        }
    }
}
