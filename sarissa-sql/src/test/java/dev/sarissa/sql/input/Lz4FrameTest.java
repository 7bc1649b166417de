package dev.sarissa.sql.input;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Random;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream.BlockSize;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream.Parameters;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Lz4FrameTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void decodesWhatAnotherLibraryEncodes(boolean linkedBlocks) throws IOException {
        Random random = new Random(1);
        byte[] content = new byte[200_000];
        random.nextBytes(content);
        for (int start = 70_000; start < 190_000; start += 1000) {
            int distance = 1 + random.nextInt(start % 2000 == 0 ? 8 : 60_000);
            for (int i = start, end = start + random.nextInt(1000); i < end; i++) {
                content[i] = content[i - distance];
            }
        }
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new FramedLZ4CompressorOutputStream(
                packed, new Parameters(BlockSize.K64, false, false, linkedBlocks))) {
            out.write(content);
        }
        byte[] frame = packed.toByteArray();

        assertThat(Lz4Frame.isPlain(frame)).isTrue();
        assertThat(Lz4Frame.decode(frame, content.length)).isEqualTo(content);
        assertThatThrownBy(() -> Lz4Frame.decode(frame, content.length + 1)).hasMessageContaining("damaged");
    }
}
