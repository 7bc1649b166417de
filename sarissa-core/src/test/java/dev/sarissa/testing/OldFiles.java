package dev.sarissa.testing;

import dev.sarissa.Session;
import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.metadata.model.WrittenFile;
import dev.sarissa.internal.storage.runtime.SystemEnvironment;
import dev.sarissa.spi.ObjectStore;
import java.util.zip.CRC32C;

/** Describes real files as the first release did, with no block checksums. */
public final class OldFiles {
    private OldFiles() {}

    public static Session session() {
        return FinishingFormat.session(new SystemEnvironment(4), (store, file) -> describe(store, file.finish()));
    }

    private static WrittenFile describe(ObjectStore store, WrittenFile written) {
        DataFile file = written.file();
        int tailBytes = DataFile.defaultTailBytes(file.bytes());
        CRC32C tail = new CRC32C();
        tail.update(store.read(file.path(), file.bytes() - tailBytes, tailBytes));
        return written.withFile(
                new DataFile(file.id(), file.rows(), file.bytes(), file.checksum(), (int) tail.getValue()));
    }
}
