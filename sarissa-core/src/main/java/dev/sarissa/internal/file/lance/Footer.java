package dev.sarissa.internal.file.lance;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.internal.file.Checksums;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.spi.ObjectStore;
import java.nio.ByteBuffer;

/** Looks at the end of a data file, for callers that want no rows of it. */
public final class Footer {
    private Footer() {}

    /** Checks a file's size, and the form of its footer. That of one of the table's own files has a checksum too. */
    public static FileFooter read(ObjectStore store, DataFile file) {
        StoredFile stored = StoredFile.of(store, file);
        stored.checkSize();
        byte[] tail = file.foreign() == null
                ? checkedTail(stored, file)
                : stored.read(
                        Math.max(0, file.bytes() - FileFooter.BYTES), (int) Math.min(file.bytes(), FileFooter.BYTES));
        return OpenFile.naming(stored, () -> FileFooter.parse(ByteBuffer.wrap(tail), file.bytes()));
    }

    static byte[] checkedTail(StoredFile stored, DataFile file) {
        byte[] tail = stored.read(file.bytes() - file.tailBytes(), file.tailBytes());
        if (Checksums.checksum(tail, 0) != file.tailChecksum()) {
            stored.checkSize();
            throw stored.corrupt("is damaged: its footer does not match its checksum");
        }
        return tail;
    }

    /** The protobuf message that describes a file's fields. */
    public static byte[] descriptor(ObjectStore store, DataFile file) {
        StoredFile stored = StoredFile.of(store, file);
        ByteBuffer entry = ByteBuffer.wrap(stored.read(read(store, file).bufferTable(), FileFooter.ENTRY_BYTES))
                .order(LITTLE_ENDIAN);
        long offset = entry.getLong();
        long length = entry.getLong();
        if (!FileFooter.isWithin(offset, length, file.bytes()) || length > FileMetadata.BYTES_MAX) {
            throw stored.corrupt("is damaged: its schema lies outside it");
        }
        return stored.read(offset, (int) length);
    }
}
