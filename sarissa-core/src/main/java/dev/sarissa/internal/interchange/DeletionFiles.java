package dev.sarissa.internal.interchange;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.DeletionFile;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.storage.object.Bitmaps;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.internal.storage.object.ZstdFrames;
import dev.sarissa.spi.ObjectStore;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.flatbuf.Block;
import org.apache.arrow.flatbuf.Buffer;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.Footer;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.RecordBatch;
import org.roaringbitmap.RoaringBitmap;

/** Lance's two forms of a fragment's deleted rows: a Roaring bitmap, or an Arrow file with one column of offsets. */
final class DeletionFiles {
    static final String DIRECTORY = "_deletions";

    /** An Arrow file ends with the length of its footer and the letters ARROW1. */
    private static final int ARROW_TRAILER_BYTES = 10;

    private static final int CONTINUATION = -1;
    private static final long NOT_COMPRESSED = -1;
    private static final int PADDING_BYTES_MAX = 64;

    private DeletionFiles() {}

    static String name(long fragmentId, DeletionFile file) {
        return fragmentId + "-" + Long.toUnsignedString(file.getReadVersion()) + "-"
                + Long.toUnsignedString(file.getId()) + (file.getIsBitmap() ? ".bin" : ".arrow");
    }

    static RoaringBitmap read(ObjectStore directory, LanceFragment fragment, DeletionFile file) {
        String name = name(fragment.getId(), file);
        String subject = "The deletion file %s/%s".formatted(directory.location(), name);
        byte[] bytes = directory
                .read(name)
                .orElseThrow(() -> new CorruptTableException(subject + " is missing. Import another version."));
        RoaringBitmap rows;
        try {
            rows = file.getIsBitmap()
                    ? Bitmaps.parse(bytes)
                    : readArrow(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), fragment.getRows());
        } catch (MalformedException | IndexOutOfBoundsException e) {
            // FlatBuffers follows offsets unchecked, so its only bounds are those of the buffer.
            throw new CorruptTableException(subject + " is damaged. Restore it, or import another version.", e);
        }
        if ((file.getRows() != 0 && file.getRows() != rows.getLongCardinality())
                || (!rows.isEmpty() && Integer.toUnsignedLong(rows.last()) >= fragment.getRows())) {
            throw new CorruptTableException(subject + " does not fit its fragment. Import another version.");
        }
        return rows;
    }

    /** Reads the buffers in place, which spares an import the start of Arrow's allocator. */
    private static RoaringBitmap readArrow(ByteBuffer file, long rowsMax) {
        int footerEnd = file.limit() - ARROW_TRAILER_BYTES;
        Footer footer = Footer.getRootAsFooter(from(file, footerEnd - file.getInt(footerEnd)));
        RoaringBitmap rows = new RoaringBitmap();
        long end = 0;
        for (int i = 0; i < footer.recordBatchesLength(); i++) {
            Block block = footer.recordBatches(i);
            require(block.offset() >= end && block.metaDataLength() > 0);
            ByteBuffer message = from(file, block.offset());
            ByteBuffer body = part(file, block.offset() + block.metaDataLength(), block.bodyLength());
            end = block.offset() + block.metaDataLength() + block.bodyLength();
            int prefix = message.getInt(0) == CONTINUATION ? Long.BYTES : Integer.BYTES;
            RecordBatch batch = new RecordBatch();
            require(Message.getRootAsMessage(from(message, prefix)).header(batch) != null);
            require(batch.buffersLength() == 2 && batch.length() >= 0 && batch.length() <= rowsMax);
            if (batch.length() > 0) {
                ByteBuffer offsets = part(values(batch, body), 0, batch.length() * Integer.BYTES);
                while (offsets.hasRemaining()) {
                    rows.add(offsets.getInt());
                }
            }
        }
        return rows;
    }

    /** In a compressed batch, each buffer starts with the length of its content. */
    private static ByteBuffer values(RecordBatch batch, ByteBuffer body) {
        Buffer place = batch.buffers(1);
        ByteBuffer stored = part(body, place.offset(), place.length());
        if (batch.compression() == null) {
            return stored;
        }
        ByteBuffer content = from(stored, Long.BYTES);
        long length = stored.getLong(0);
        if (length == NOT_COMPRESSED) {
            return content;
        }
        require(batch.compression().codec() == CompressionType.ZSTD
                && length >= 0
                && length <= Math.min(Integer.MAX_VALUE, batch.length() * Integer.BYTES + PADDING_BYTES_MAX));
        return ByteBuffer.wrap(
                ZstdFrames.expand(content.array(), content.arrayOffset(), content.limit(), (int) length));
    }

    private static ByteBuffer from(ByteBuffer bytes, long offset) {
        return part(bytes, offset, bytes.limit() - offset);
    }

    private static ByteBuffer part(ByteBuffer bytes, long offset, long length) {
        require(offset >= 0 && length >= 0 && length <= bytes.limit() - offset);
        return bytes.slice((int) offset, (int) length).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new MalformedException("it is not one column of row offsets, as Lance writes them");
        }
    }

    /** A bitmap without runs, which every release of Lance can read. */
    static byte[] bitmap(RoaringBitmap rows) {
        RoaringBitmap plain = rows.clone();
        plain.removeRunCompression();
        return Bitmaps.toBytes(plain);
    }
}
