package dev.sarissa.internal.lance;

import static dev.sarissa.internal.lance.page.FileLayout.ENTRY_BYTES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_BUFFER_TABLE;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_BYTES;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_COLUMN_COUNT;
import static dev.sarissa.internal.lance.page.FileLayout.FOOTER_COLUMN_TABLE;

import dev.sarissa.internal.data.Checksums;
import dev.sarissa.internal.model.DataFile;
import dev.sarissa.internal.store.ObjectStore;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The last bytes of a Lance 2.x file.
 *
 * @param bufferTable where the file lists its global buffers, of which the first holds its schema
 * @param columns how many physical columns it has
 */
public record Footer(long bufferTable, int columns) {
    private static final int MAGIC = 36;

    /** The letters LANC, which end data files and manifests alike. */
    public static final int LANCE_MAGIC = 0x434e414c;

    /** Reads the footer of a file whose size has been checked, and refuses one that cannot be right. */
    public static Footer read(ObjectStore store, DataFile file) {
        if (file.bytes() < FOOTER_BYTES) {
            throw Checksums.corrupt(store, file, "is too short to be a Lance file");
        }
        long start = file.bytes() - FOOTER_BYTES;
        ByteBuffer bytes =
                ByteBuffer.wrap(store.read(file.path(), start, FOOTER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
        Footer footer = new Footer(bytes.getLong(FOOTER_BUFFER_TABLE), bytes.getInt(FOOTER_COLUMN_COUNT));
        boolean isSound = bytes.getInt(MAGIC) == LANCE_MAGIC
                && isWithin(bytes.getLong(0), 0, start)
                && isWithin(bytes.getLong(FOOTER_COLUMN_TABLE), (long) footer.columns * ENTRY_BYTES, start)
                && isWithin(footer.bufferTable, ENTRY_BYTES, start);
        if (!isSound) {
            throw Checksums.corrupt(store, file, "is damaged: it does not end as a Lance file does");
        }
        return footer;
    }

    /** The protobuf message that describes the file's fields. */
    public byte[] descriptor(ObjectStore store, DataFile file) {
        ByteBuffer entry = ByteBuffer.wrap(store.read(file.path(), bufferTable, ENTRY_BYTES))
                .order(ByteOrder.LITTLE_ENDIAN);
        long offset = entry.getLong();
        long length = entry.getLong();
        if (!isWithin(offset, length, file.bytes()) || length > Integer.MAX_VALUE) {
            throw Checksums.corrupt(store, file, "is damaged: its schema lies outside it");
        }
        return store.read(file.path(), offset, (int) length);
    }

    private static boolean isWithin(long offset, long length, long end) {
        return offset >= 0 && length >= 0 && length <= end - offset;
    }
}
