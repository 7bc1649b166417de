package dev.sarissa.internal.data;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.object.ObjectId;
import dev.sarissa.internal.store.ObjectStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** Makes and checks the size and checksums that describe a data file. */
public final class Checksums {
    /** A file of at most this size is checked in full before it is read. */
    public static final int SMALL_FILE_BYTES = 1 << 20;

    private static final int CHUNK_BYTES = 8 << 20;

    private Checksums() {}

    /** Describes a file held in memory. */
    public static DataFile describe(ObjectId id, int rows, byte[] content) {
        int whole = checksum(content, 0);
        int footerStart = content.length - DataFile.FOOTER_BYTES;
        return new DataFile(id, rows, content.length, whole, footerStart > 0 ? checksum(content, footerStart) : whole);
    }

    /** Describes a local file. */
    public static DataFile describe(ObjectId id, int rows, Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            long size = channel.size();
            int length = footerLength(size);
            // A direct buffer spares a large file one copy, but costs a small one more than that.
            ByteBuffer buffer = size > CHUNK_BYTES ? ByteBuffer.allocateDirect(length) : ByteBuffer.allocate(length);
            return new DataFile(id, rows, size, checksum(channel, 0, buffer), checksum(channel, size - length, buffer));
        }
    }

    /** Checks what is cheap to check: all of a small file, and the size and footer of a large one. It must not be foreign. */
    public static void checkBeforeRead(ObjectStore store, DataFile file) {
        if (file.bytes() <= SMALL_FILE_BYTES) {
            readChecked(store, file, chunk -> {});
            return;
        }
        checkSize(store, file);
        int length = footerLength(file.bytes());
        if (checksum(store.read(file.path(), file.bytes() - length, length), 0) != file.tailChecksum()) {
            throw corrupt(store, file, "is damaged: its footer does not match its checksum");
        }
    }

    /** Passes a file's bytes on in order, and throws at the end unless they were what was written. Of a foreign file only the size is known. */
    public static void readChecked(ObjectStore store, DataFile file, Consumer<byte[]> chunks) {
        CRC32C whole = new CRC32C();
        Consumer<byte[]> sink = chunks.andThen(whole::update);
        if (file.bytes() <= SMALL_FILE_BYTES) {
            Optional<byte[]> content = store.read(file.path());
            checkSize(store, file, content.isPresent() ? OptionalLong.of(content.get().length) : OptionalLong.empty());
            content.ifPresent(sink);
        } else {
            checkSize(store, file);
            for (long offset = 0; offset < file.bytes(); offset += CHUNK_BYTES) {
                sink.accept(store.read(file.path(), offset, (int) Math.min(CHUNK_BYTES, file.bytes() - offset)));
            }
        }
        if (file.foreign() == null && (int) whole.getValue() != file.checksum()) {
            throw corrupt(store, file, "is damaged: its bytes do not match its checksum");
        }
    }

    /** The error for a file with a fault, which is given as the rest of a sentence. */
    public static CorruptTableException corrupt(ObjectStore store, DataFile file, String fault) {
        return new CorruptTableException("Data file %s/%s %s. Restore it from a backup, or read a version without it."
                .formatted(store.location(), file.path(), fault));
    }

    public static void checkSize(ObjectStore store, DataFile file) {
        checkSize(store, file, store.size(file.path()));
    }

    private static void checkSize(ObjectStore store, DataFile file, OptionalLong size) {
        if (size.isEmpty()) {
            String advice = file.foreign() == null
                    ? "If cleanup has expired the version being read, read a newer one; otherwise restore the file from a backup."
                    : "It was imported without a copy, so its dataset must stay in that place. Put it back.";
            throw new CorruptTableException(
                    "Data file %s/%s is missing. %s".formatted(store.location(), file.path(), advice));
        }
        if (size.getAsLong() != file.bytes()) {
            throw corrupt(store, file, "has %s bytes, but %s were written".formatted(size.getAsLong(), file.bytes()));
        }
    }

    private static int footerLength(long size) {
        return (int) Math.min(size, DataFile.FOOTER_BYTES);
    }

    private static int checksum(byte[] bytes, int start) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, start, bytes.length - start);
        return (int) crc.getValue();
    }

    private static int checksum(FileChannel channel, long start, ByteBuffer buffer) throws IOException {
        CRC32C crc = new CRC32C();
        long offset = start;
        while (channel.read(buffer.clear(), offset) > 0) {
            offset += buffer.position();
            crc.update(buffer.flip());
        }
        return (int) crc.getValue();
    }
}
