package dev.sarissa.internal.metadata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.DataFile.Blocks;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.object.BlockReader;
import dev.sarissa.internal.storage.object.BlockWriter;
import dev.sarissa.internal.storage.object.Decoder;
import dev.sarissa.internal.storage.object.Encoder;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ObjectId;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class FileCodecTest {
    private static final ObjectId ID = new ObjectId(1, 16);
    private static final DataFile SMALL = new DataFile(ID, 3, 900, 7, 7);
    private static final DataFile LARGE = new DataFile(ID, 3, 5L << 30, 7, 8);
    private static final DataFile FOREIGN =
            new DataFile(ID, 3, 900, new DataFile.Foreign("/base", "a.lance", new DataFile.Shape(1, List.of())));

    private static DataFile inside(long bytes, int checksum, int tailChecksum, int tailBytes) {
        return new DataFile(ID, 3, bytes, checksum, tailChecksum, tailBytes, Blocks.INSIDE, null);
    }

    private static BlockWriter block(List<DataFile> files) {
        BlockWriter block = new BlockWriter();
        files.forEach(file -> FileCodec.writeWritten(new WrittenFile(file, List.of()), block));
        return block;
    }

    private static byte[] bytes(BlockWriter block) {
        Encoder out = new Encoder();
        block.writeTo(out);
        return out.toByteArray();
    }

    @Test
    void everyKindOfFileReadsBackAmongTheOthers() {
        List<DataFile> files = List.of(
                SMALL,
                inside(900, 7, 7, 900),
                FOREIGN,
                inside(5L << 30, 7, 8, 3 << 20),
                FOREIGN.withBlocks(Blocks.BESIDE),
                inside(100_000, 7, 7, 4096),
                LARGE,
                LARGE.withBlocks(Blocks.BESIDE),
                inside(900, 7, 8, 900));

        BlockReader in = new BlockReader(new Decoder(bytes(block(files))));

        files.forEach(file -> assertThat(FileCodec.readWritten(in).file()).isEqualTo(file));
    }

    @Test
    void aTailCostsNothingIfItIsTheFileAndOneByteIfItRepeats() {
        assertThat(bytes(block(Collections.nCopies(1000, inside(900, 7, 7, 900)))))
                .hasSameSizeAs(bytes(block(Collections.nCopies(1000, SMALL))));
        assertThat(bytes(block(Collections.nCopies(1000, inside(5L << 30, 7, 8, 3 << 20)))))
                .hasSizeLessThan(bytes(block(Collections.nCopies(1000, LARGE))).length + 1010);
    }

    @Test
    void aTailLiesInItsFile() {
        for (long tailBytes : new long[] {-1, 901}) {
            BlockWriter block = new BlockWriter();
            block.column(8).signed(tailBytes);
            FileCodec.writeWritten(new WrittenFile(inside(900, 7, 8, 100), List.of()), block);

            assertThatThrownBy(() -> FileCodec.readWritten(new BlockReader(new Decoder(bytes(block)))))
                    .isInstanceOf(MalformedException.class);
        }
    }

    @Test
    void onlyAFileThatItsTailDoesNotCoverLacksBlockChecksums() {
        assertThat(List.of(LARGE, FOREIGN)).allMatch(DataFile::lacksBlockChecksums);
        assertThat(List.of(SMALL, LARGE.withBlocks(Blocks.BESIDE), inside(100_000, 7, 8, 4096)))
                .noneMatch(DataFile::lacksBlockChecksums);
    }
}
