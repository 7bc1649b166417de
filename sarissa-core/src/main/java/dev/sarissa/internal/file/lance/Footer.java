package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.file.Checksums;
import dev.sarissa.internal.file.StoredFile;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.decode.FileMetadata;
import dev.sarissa.internal.file.lance.range.RangeSource;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.spi.ObjectStore;
import java.nio.ByteBuffer;

/** Looks at the end of a data file, for callers that want no rows of it. */
public final class Footer {
    private Footer() {}

    /** Checks a file's size, and the form of its footer. That of one of the table's own files has a checksum too. */
    static void check(StoredFile stored, DataFile file) {
        OpenFile.naming(stored, () -> FileFooter.parse(ByteBuffer.wrap(tail(stored, file)), file.bytes()));
    }

    /** The file's fields and its number of rows, which the caller need not know yet. */
    public static FileMetadata metadata(ObjectStore store, DataFile file) {
        StoredFile stored = StoredFile.of(store, file);
        return OpenFile.naming(
                stored, () -> FileMetadata.read(new RangeSource(stored, null, tail(stored, file), Runnable::run)));
    }

    private static byte[] tail(StoredFile stored, DataFile file) {
        stored.checkSize();
        return file.foreign() == null
                ? checkedTail(stored, file)
                : stored.read(
                        Math.max(0, file.bytes() - FileFooter.BYTES), (int) Math.min(file.bytes(), FileFooter.BYTES));
    }

    static byte[] checkedTail(StoredFile stored, DataFile file) {
        byte[] tail = stored.read(file.bytes() - file.tailBytes(), file.tailBytes());
        if (Checksums.checksum(tail, 0) != file.tailChecksum()) {
            stored.checkSize();
            throw stored.corrupt("is damaged: its footer does not match its checksum");
        }
        return tail;
    }
}
