package dev.sarissa.internal.interchange;

import dev.sarissa.CorruptTableException;
import dev.sarissa.internal.file.lance.decode.FileFooter;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LanceFragment;
import dev.sarissa.internal.file.lance.proto.ManifestProtos.LegacyMetadata;
import dev.sarissa.internal.storage.object.MalformedException;
import dev.sarissa.spi.ObjectStore;
import java.io.IOException;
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

    private LegacyFooter() {}

    /** Whether a fragment has files in this format, which came before 2.0 and which only Lance's own scanner reads. */
    static boolean isLegacy(LanceFragment fragment) {
        return fragment.getFilesList().stream().anyMatch(file -> file.getMajor() == 0 && file.getMinor() < 3);
    }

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
            List<Integer> offsets = new ArrayList<>(List.of(0));
            offsets.addAll(LegacyMetadata.parseFrom(new RangeStream(store, path, start, end - start))
                    .getBatchOffsetsList());
            require(offsets.equals(offsets.stream().sorted().toList()));
            return offsets.get(offsets.size() - 1);
        } catch (MalformedException | IOException e) {
            throw new CorruptTableException(
                    "The data file %s/%s is damaged: %s. Restore it, or import another version."
                            .formatted(
                                    store.location(),
                                    path,
                                    e instanceof IOException ? "it does not parse" : e.getMessage()),
                    e);
        }
    }

    private static void require(boolean holds) {
        if (!holds) {
            throw new MalformedException("it does not end as a legacy Lance file does");
        }
    }
}
