package dev.sarissa.internal.file;

import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.object.ObjectId;
import dev.sarissa.internal.storage.runtime.Ahead;
import dev.sarissa.spi.ObjectStore;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/** Makes and checks the checksum of all of a data file's bytes. */
public final class Checksums {
    private static final int CHUNK_BYTES = 4 << 20;
    private static final int CHUNKS_AHEAD = 8;

    private Checksums() {}

    /** Describes a file held in memory, which has no block checksums. */
    public static DataFile describe(ObjectId id, int rows, byte[] content) {
        int tailStart = content.length - DataFile.defaultTailBytes(content.length);
        return new DataFile(id, rows, content.length, checksum(content, 0), checksum(content, tailStart));
    }

    /**
     * Passes a file's bytes on in order, and throws at the end unless they were what was written. Of an imported file
     * only the size is known.
     */
    public static void readChecked(ObjectStore store, DataFile file, Executor executor, Consumer<byte[]> chunks) {
        StoredFile stored = StoredFile.of(store, file);
        CRC32C whole = new CRC32C();
        readAll(stored, executor, chunks.andThen(whole::update));
        if (file.foreign() == null && (int) whole.getValue() != file.checksum()) {
            throw stored.corrupt("is damaged: its bytes do not match its checksum");
        }
    }

    /** Passes a file's bytes on in order, once it is known to have the right size. */
    public static void readAll(StoredFile file, Executor executor, Consumer<byte[]> chunks) {
        if (file.bytes() <= CHUNK_BYTES) {
            Optional<byte[]> content = file.store().read(file.path());
            file.checkSize(content.isPresent() ? OptionalLong.of(content.get().length) : OptionalLong.empty());
            content.ifPresent(chunks);
            return;
        }
        file.checkSize();
        try (Ahead<Long, byte[]> read = new Ahead<>(
                LongStream.iterate(0, offset -> offset < file.bytes(), offset -> offset + CHUNK_BYTES)
                        .iterator(),
                offset -> file.store().isDistant(),
                offset -> file.read(offset, (int) Math.min(CHUNK_BYTES, file.bytes() - offset)),
                executor,
                CHUNKS_AHEAD)) {
            read.forEachRemaining(chunks);
        }
    }

    /** The CRC-32C of the bytes from {@code start} on. */
    public static int checksum(byte[] bytes, int start) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, start, bytes.length - start);
        return (int) crc.getValue();
    }
}
