package dev.sarissa.internal.file.lance.decode;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.sarissa.internal.storage.object.MalformedException;
import java.nio.ByteBuffer;

/**
 * The last bytes of a Lance 2.x file, which lead to its metadata.
 *
 * @param metadataStart where the metadata of its columns begins
 * @param columnTable where it lists the place and size of each physical column's metadata
 * @param bufferTable the same for its global buffers, of which the first describes the file
 */
public record FileFooter(
        long metadataStart, long columnTable, long bufferTable, int buffers, int columns, short major, short minor) {
    public static final int BYTES = 40;
    public static final int ENTRY_BYTES = 2 * Long.BYTES;

    /** The letters LANC, which end data files and manifests alike. */
    public static final int MAGIC = 0x434e414c;

    /** Reads the footer at the end of a file's last bytes, and refuses one that cannot be right. */
    public static FileFooter parse(ByteBuffer tail, long fileBytes) {
        if (tail.remaining() < BYTES) {
            throw new MalformedException("it is too short to be a Lance file");
        }
        ByteBuffer in = tail.slice(tail.limit() - BYTES, BYTES).order(LITTLE_ENDIAN);
        FileFooter footer = new FileFooter(
                in.getLong(), in.getLong(), in.getLong(), in.getInt(), in.getInt(), in.getShort(), in.getShort());
        long end = fileBytes - BYTES;
        boolean isSound = in.getInt() == MAGIC
                && footer.buffers > 0
                && isWithin(footer.metadataStart, 0, Math.min(footer.columnTable, footer.bufferTable))
                && isWithin(footer.columnTable, (long) footer.columns * ENTRY_BYTES, end)
                && isWithin(footer.bufferTable, (long) footer.buffers * ENTRY_BYTES, end);
        if (!isSound) {
            throw new MalformedException("it does not end as a Lance file does");
        }
        return footer;
    }

    public static boolean isWithin(long offset, long length, long end) {
        return offset >= 0 && length >= 0 && length <= end - offset;
    }

    public void write(ByteBuffer out) {
        out.putLong(metadataStart).putLong(columnTable).putLong(bufferTable);
        out.putInt(buffers).putInt(columns).putShort(major).putShort(minor).putInt(MAGIC);
    }

    /** The x of the file's version 2.x. Lance numbered 2.0 as 0.3 before it had that name. */
    public int minorVersion() {
        if (major == 0 && minor == 3) {
            return 0;
        }
        if (major != 2 || minor < 0 || minor > 2) {
            throw new UnknownEncodingException("version %d.%d of Lance's format".formatted(major, minor));
        }
        return minor;
    }
}
