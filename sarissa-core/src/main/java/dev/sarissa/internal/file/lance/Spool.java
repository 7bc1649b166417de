package dev.sarissa.internal.file.lance;

import dev.sarissa.internal.metadata.model.DataFile;
import dev.sarissa.internal.storage.FileErrors;
import dev.sarissa.internal.storage.LocalStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A private temporary directory, made on first use, for files on their way between Lance and a store. */
public final class Spool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

    private @Nullable Path directory;
    private long files;
    private boolean closed;

    /** A path that nothing else uses. The caller deletes what it puts there. */
    synchronized Path next() {
        return directory().resolve(files++ + DataFile.EXTENSION);
    }

    /** The directory, which goes with all that it holds when the spool is closed. */
    public synchronized Path directory() {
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
        return directory;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (directory == null) {
            return;
        }
        try (Stream<Path> left = Files.walk(directory)) {
            left.sorted(Comparator.reverseOrder()).forEach(LocalStore::discard);
        } catch (IOException | UncheckedIOException e) {
            LOG.debug("Cannot list {}", directory, e);
        }
        directory = null;
    }
}
