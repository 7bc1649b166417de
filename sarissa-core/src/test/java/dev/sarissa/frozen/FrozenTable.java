package dev.sarissa.frozen;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sarissa.Session;
import dev.sarissa.SessionOptions;
import dev.sarissa.Table;
import dev.sarissa.internal.storage.LocalStore;
import dev.sarissa.spi.ObjectStore;
import dev.sarissa.testing.TestSessions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * A copy of the table that release 0.1.0 wrote. The archive is never changed or regenerated: it stands for the tables
 * that users have. A new format feature gets an archive of its own.
 *
 * <p>It holds the {@code table}, the Lance {@code dataset} that was imported, and what is {@code expected} of them.
 */
final class FrozenTable implements AutoCloseable {
    private static final String ARCHIVE = "/frozen/format-1.zip";
    private static final String SHA_256 = "ef25ea40adf9e1e19e60019e09d75cf4774b81d8f80663728ef433eec4ad26e7";

    /** Imported files are named by their absolute place, which is redirected to the copy. */
    private static final String DATASET_AS_IMPORTED = "/tmp/sarissa-sample/dataset/data";

    final Path directory;
    final Session session;
    final Table table;

    FrozenTable(Path directory) throws IOException, NoSuchAlgorithmException {
        this.directory = directory;
        unpack();
        SessionOptions options = SessionOptions.defaults();
        session = TestSessions.through(options, this::inCopy);
        table = session.open(directory.resolve("table").toString());
    }

    private ObjectStore inCopy(ObjectStore store) {
        if (store.location().endsWith(DATASET_AS_IMPORTED)) {
            return new LocalStore(directory.resolve("dataset/data"));
        }
        assertThat(store.location()).endsWith(directory.getFileName() + "/table");
        return store;
    }

    private void unpack() throws IOException, NoSuchAlgorithmException {
        byte[] archive;
        try (InputStream in = FrozenTable.class.getResourceAsStream(ARCHIVE)) {
            archive = in.readAllBytes();
        }
        assertThat(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(archive)))
                .as("The frozen table must not change")
                .isEqualTo(SHA_256);
        try (ZipInputStream entries = new ZipInputStream(new ByteArrayInputStream(archive))) {
            for (ZipEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
                Path file = directory.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(entries, file);
            }
        }
    }

    List<String> expected(Object name) throws IOException {
        return Files.readAllLines(directory.resolve("expected/" + name + ".txt"));
    }

    @Override
    public void close() {
        session.close();
    }
}
