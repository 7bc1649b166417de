package dev.sarissa.internal.storage;

import dev.sarissa.spi.ObjectPaths;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The hidden files under which a local store's objects are written. A reservation's name ends with its object's, so
 * that a long write can be told from an abandoned one. Any other is nameless: a put's, or a library's own.
 */
final class PartialWrites {
    private static final Pattern RESERVATION =
            Pattern.compile(Pattern.quote(ObjectPaths.TEMPORARY_PREFIX) + "\\w+-(.+)");

    /** How far a file system's clock may have been set back during a write. */
    private static final long CLOCK_STEP_MILLIS_MAX = Duration.ofDays(1).toMillis();

    private PartialWrites() {}

    static Path nameless(Path file) {
        return file.resolveSibling(newName());
    }

    static Path reservation(Path file) {
        return file.resolveSibling(newName() + "-" + file.getFileName());
    }

    private static String newName() {
        return ObjectPaths.TEMPORARY_PREFIX
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    static boolean isHidden(Path entry) {
        return String.valueOf(entry.getFileName()).startsWith(ObjectPaths.TEMPORARY_PREFIX);
    }

    /**
     * Deletes those of a folder's hidden files that are older than the cutoff and serve no needed object.
     *
     * <p>Lance does not write to the reserved file that it is given:
     *
     * <ol>
     *   <li>The store makes the reservation.
     *   <li>Lance fills a nameless file beside it, which may lie untouched for as long as the rows take to compute.
     *   <li>Lance renames that file over the reservation.
     * </ol>
     *
     * So a nameless file stays unless it is older than every needed reservation. Those are listed anew, after {@code
     * hidden}, because one listing could show Lance's file and miss the reservation that was made just before it.
     *
     * @param needed is given the name of an object in the folder
     */
    static void remove(Path folder, List<Path> hidden, long cutoffMillis, Predicate<String> needed) throws IOException {
        long namelessCutoffMillis = cutoffMillis;
        try (DirectoryStream<Path> kept = Files.newDirectoryStream(
                folder, entry -> object(entry).filter(needed).isPresent())) {
            for (Path reservation : kept) {
                long millis = modifiedMillis(reservation).orElse(Long.MAX_VALUE);
                namelessCutoffMillis = Math.min(namelessCutoffMillis, millis - CLOCK_STEP_MILLIS_MAX);
            }
        }
        for (Path file : hidden) {
            Optional<String> object = object(file);
            if (object.filter(needed).isEmpty()
                    && modifiedMillis(file).orElse(Long.MAX_VALUE)
                            < (object.isPresent() ? cutoffMillis : namelessCutoffMillis)) {
                Files.deleteIfExists(file);
            }
        }
    }

    private static Optional<String> object(Path entry) {
        Matcher name = RESERVATION.matcher(String.valueOf(entry.getFileName()));
        return name.matches() ? Optional.of(name.group(1)) : Optional.empty();
    }

    private static OptionalLong modifiedMillis(Path file) throws IOException {
        try {
            return OptionalLong.of(Files.getLastModifiedTime(file).toMillis());
        } catch (NoSuchFileException finished) {
            return OptionalLong.empty();
        }
    }
}
