package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A private temporary directory, made on first use, for files on their way between Lance and a store. */
final class Spool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

    private @Nullable Path directory;
    private long files;
    private boolean closed;

    /** A path that nothing else uses. The caller deletes what it puts there. */
    synchronized Path next() {
        if (closed) {
            throw new IllegalStateException("The session is closed");
        }
        if (directory == null) {
            try {
                directory = Files.createTempDirectory("sarissa-spool-").toAbsolutePath();
            } catch (IOException e) {
                throw FileErrors.cannot("make a directory in", System.getProperty("java.io.tmpdir"), e);
            }
        }
        return directory.resolve(files++ + DataFile.EXTENSION);
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (directory == null) {
            return;
        }
        try (Stream<Path> left = Files.list(directory)) {
            left.forEach(Spool::delete);
        } catch (IOException e) {
            LOG.debug("Cannot list {}", directory, e);
        }
        delete(directory);
        directory = null;
    }

    /** Deletes a temporary file if it can. */
    static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.debug("Cannot delete {}", file, e);
        }
    }
}
