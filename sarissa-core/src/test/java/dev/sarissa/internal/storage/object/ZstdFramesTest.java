package dev.sarissa.internal.storage.object;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.sarissa.fuzz.Fuzz;
import org.junit.jupiter.api.Test;

class ZstdFramesTest {
    private static final int LENGTH = 3 << 20;
    private static final byte[] FRAME = Zstd.compress(new byte[LENGTH]);

    @Test
    void expandsAFrameOfAnUnlikelyRatio() {
        assertThat(ZstdFrames.expand(FRAME, 0, FRAME.length, LENGTH)).isEqualTo(new byte[LENGTH]);
    }

    @Test
    void takesNoMemoryForALengthThatIsOnlyClaimed() {
        for (int claimed : new int[] {5, LENGTH - 1, LENGTH + 1, 1 << 30}) {
            assertThatThrownBy(() -> Fuzz.within(4L * LENGTH, () -> ZstdFrames.expand(FRAME, 0, FRAME.length, claimed)))
                    .isInstanceOf(MalformedException.class);
        }
    }
}
