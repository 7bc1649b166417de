package dev.sarissa.internal.file.lance;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.storage.LocalStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataSizeTest {
    @TempDir
    Path directory;

    /** The file is sparse. Its zeros put the schema at its start, and the footer may put the columns there too. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void metadataFarFromAFilesEndIsNotFetched(boolean columnsAtStart) throws IOException {
        long table = 300 << 20;
        ByteBuffer end =
                ByteBuffer.allocate(FileFooter.ENTRY_BYTES + FileFooter.BYTES).order(LITTLE_ENDIAN);
        new FileFooter(columnsAtStart ? 0 : table, table, table, 1, 0, (short) 2, (short) 1)
                .write(end.position(FileFooter.ENTRY_BYTES));
        Path path = directory.resolve("file");
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            channel.write(end.flip(), table);
        }
        StoredFile file = new StoredFile(new LocalStore(directory), "file", Files.size(path), "", "");
        RangeSource source = new RangeSource(file, null, new byte[0], Runnable::run, path).holding(table);

        assertThatThrownBy(() -> OpenFile.naming(file, () -> FileMetadata.read(source)))
                .isInstanceOf(CorruptTableException.class)
                .hasMessageContaining(path.toString())
                .hasMessageContaining("last 256 MiB");
    }
}
