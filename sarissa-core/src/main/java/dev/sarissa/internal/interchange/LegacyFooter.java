package dev.sarissa.internal.interchange;

import com.google.protobuf.CodedInputStream;
import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.spi.ObjectStore;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * The end of a data file in the legacy format: a message after its 32-bit length, then the message's position, two
 * 16-bit version numbers and the letters LANC.
 */
final class LegacyFooter {
    private static final int TRAILER_BYTES = 16;

    /** The field that lists the first row of each batch, and then the number of rows. */
    private static final int BATCH_OFFSETS = 2;

    private LegacyFooter() {}

    /** The file's number of rows, which early manifests lack or have wrong. */
    static int rows(ObjectStore store, String path, long bytes) {
        try {
            long end = bytes - TRAILER_BYTES;
            require(end >= 0);
            ByteBuffer trailer =
                    ByteBuffer.wrap(store.read(path, end, TRAILER_BYTES)).order(ByteOrder.LITTLE_ENDIAN);
            long position = trailer.getLong(0);
            require(trailer.getInt(TRAILER_BYTES - Integer.BYTES) == FileFooter.MAGIC
                    && position >= 0
                    && position <= end - Integer.BYTES);
            long start = position + Integer.BYTES;
            MessageReader in =
                    new MessageReader(CodedInputStream.newInstance(new RangeStream(store, path, start, end - start)));
            List<Integer> offsets = new ArrayList<>(List.of(0));
            for (int field = in.next(); field != 0; field = in.next()) {
                if (field == BATCH_OFFSETS) {
                    in.addTo(offsets);
                }
            }
            require(offsets.equals(offsets.stream().sorted().toList()));
            return offsets.get(offsets.size() - 1);
        } catch (MalformedException e) {
            throw new CorruptTableException(
                    "The data file %s/%s is damaged: %s. Restore it, or import another version."
                            .formatted(store.location(), path, e.getMessage()),
                    e);
        }
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new MalformedException("it does not end as a legacy Lance file does");
        }
    }
}
