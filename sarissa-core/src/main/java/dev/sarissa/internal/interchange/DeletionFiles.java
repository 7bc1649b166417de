package dev.sarissa.internal.interchange;

import com.github.luben.zstd.Zstd;
import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.store.ObjectStore;
import java.io.IOException;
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
    /** An Arrow file ends with the length of its footer and the letters ARROW1. */
    private static final int ARROW_TRAILER_BYTES = 10;

    private static final int CONTINUATION = -1;
    private static final long NOT_COMPRESSED = -1;

    private DeletionFiles() {}

    static RoaringBitmap read(ObjectStore directory, LanceFragment fragment, LanceFragment.Deletions file) {
        String name = file.name(fragment.id());
        String subject = "The deletion file %s/%s".formatted(directory.location(), name);
        ByteBuffer bytes = ByteBuffer.wrap(directory
                        .read(name)
                        .orElseThrow(() -> new CorruptTableException(subject + " is missing. Import another version.")))
                .order(ByteOrder.LITTLE_ENDIAN);
        RoaringBitmap rows = new RoaringBitmap();
        try {
            if (file.isBitmap()) {
                rows.deserialize(bytes);
            } else {
                readArrow(bytes, fragment.rows(), rows);
            }
        } catch (IOException | RuntimeException e) {
            throw new CorruptTableException(subject + " is damaged. Restore it, or import another version.", e);
        }
        if ((file.rows() != 0 && file.rows() != rows.getLongCardinality())
                || (!rows.isEmpty() && Integer.toUnsignedLong(rows.last()) >= fragment.rows())) {
            throw new CorruptTableException(subject + " does not fit its fragment. Import another version.");
        }
        return rows;
    }

    /** Reads the buffers in place, which spares an import the start of Arrow's allocator. */
    private static void readArrow(ByteBuffer file, long rowsMax, RoaringBitmap rows) throws IOException {
        int footerEnd = file.limit() - ARROW_TRAILER_BYTES;
        Footer footer = Footer.getRootAsFooter(from(file, footerEnd - file.getInt(footerEnd)));
        for (int i = 0; i < footer.recordBatchesLength(); i++) {
            Block block = footer.recordBatches(i);
            int prefix = file.getInt(Math.toIntExact(block.offset())) == CONTINUATION ? Long.BYTES : Integer.BYTES;
            RecordBatch batch = new RecordBatch();
            Message.getRootAsMessage(from(file, block.offset() + prefix)).header(batch);
            if (batch.buffersLength() != 2 || batch.length() > rowsMax) {
                throw new IOException("It is not one column of row offsets");
            }
            if (batch.length() > 0) {
                ByteBuffer offsets = values(batch, from(file, block.offset() + block.metaDataLength()));
                for (long row = 0; row < batch.length(); row++) {
                    rows.add(offsets.getInt());
                }
            }
        }
    }

    private static ByteBuffer values(RecordBatch batch, ByteBuffer body) throws IOException {
        Buffer place = batch.buffers(1);
        ByteBuffer stored = from(body, place.offset()).limit(Math.toIntExact(place.length()));
        long length = batch.compression() == null ? NOT_COMPRESSED : stored.getLong();
        if (length == NOT_COMPRESSED) {
            return stored;
        }
        if (batch.compression().codec() != CompressionType.ZSTD || length > (batch.length() + 16) * Integer.BYTES) {
            throw new IOException("It is not compressed as Lance does it");
        }
        byte[] compressed = new byte[stored.remaining()];
        stored.get(compressed);
        return ByteBuffer.wrap(Zstd.decompress(compressed, Math.toIntExact(length)))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    private static ByteBuffer from(ByteBuffer bytes, long offset) {
        int start = Math.toIntExact(offset);
        return bytes.slice(start, bytes.limit() - start).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** A bitmap without runs, which every release of Lance can read. */
    static byte[] bitmap(RoaringBitmap rows) {
        RoaringBitmap plain = rows.clone();
        plain.removeRunCompression();
        ByteBuffer bytes = ByteBuffer.allocate(plain.serializedSizeInBytes());
        plain.serialize(bytes);
        return bytes.array();
    }
}
