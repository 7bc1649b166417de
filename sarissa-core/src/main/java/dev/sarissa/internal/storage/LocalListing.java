package dev.sarissa.internal.storage;

import dev.sarissa.internal.storage.runtime.Pull;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names in a directory of a {@link LocalStore}, without its hidden files. */
final class LocalListing {
    private LocalListing() {}

    @SuppressWarnings("StreamResourceLeak") // Closing the returned stream closes the directory.
    static Stream<String> of(Path folder) {
        DirectoryStream<Path> entries;
        try {
            entries = Mount.lookUp(
                    folder, path -> Files.newDirectoryStream(path, entry -> !PartialWrites.isHidden(entry)));
        } catch (NoSuchFileException absent) {
            return Stream.empty();
        } catch (IOException e) {
            throw FileErrors.cannot("list", folder, e);
        }
        Iterator<Path> each = entries.iterator();
        return Pull.stream(() -> nextName(folder, each)).onClose(() -> {
            try {
                entries.close();
            } catch (IOException e) {
                throw FileErrors.cannot("list", folder, e);
            }
        });
    }

    /** The name of a directory's next entry, or null at the end. */
    private static @Nullable String nextName(Path folder, Iterator<Path> entries) {
        try {
            if (!entries.hasNext()) {
                return null;
            }
        } catch (DirectoryIteratorException e) {
            throw FileErrors.cannot("list", folder, e);
        }
        Path entry = entries.next();
        return entry.getFileName() + (Files.isDirectory(entry) ? "/" : "");
    }
}
