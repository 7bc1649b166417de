package dev.sarissa.bench.harness;

import dev.sarissa.InvalidInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Whole directories. */
public final class Disk {
    private Disk() {}

    public static Path makeDirectory(Path directory) {
        try {
            return Files.createDirectories(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The total length of the files under a directory. */
    public static long size(String directory) {
        LongAdder bytes = new LongAdder();
        walk(Path.of(directory), Disk::files, file -> bytes.add(Files.size(file)));
        return bytes.sum();
    }

    /** Reads the files under a directory, so that they are in the page cache. */
    static void warm(Path directory) {
        if (Files.exists(directory)) {
            walk(directory, Disk::files, file -> Files.copy(file, OutputStream.nullOutputStream()));
        }
    }

    private interface PathAction {
        void accept(Path path) throws IOException;
    }

    /** Visits the paths that {@code choice} makes of all under a directory, among which a folder precedes its content. */
    private static void walk(Path directory, UnaryOperator<Stream<Path>> choice, PathAction action) {
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Iterator<Path> each = choice.apply(paths).iterator(); each.hasNext(); ) {
                action.accept(each.next());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<Path> files(Stream<Path> paths) {
        return paths.filter(Files::isRegularFile);
    }

    /** Refuses a directory whose disk has less room than something needs. */
    static void require(String what, long bytes, Path directory) {
        try {
            long free = Files.getFileStore(makeDirectory(directory)).getUsableSpace();
            if (free < bytes) {
                throw new InvalidInputException(
                        "%s needs %s in %s, which has %s free. Choose another --dir, or a lower --scale."
                                .formatted(what, Text.bytes((double) bytes), directory, Text.bytes((double) free)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies a table by hard links, which is safe because its files never change. Returns {@code to}. */
    public static String link(String from, String to) {
        Path source = Path.of(from);
        walk(source, all -> all, path -> {
            Path copy = Path.of(to).resolve(source.relativize(path));
            if (Files.isDirectory(path)) {
                Files.createDirectories(copy);
            } else {
                Files.createLink(copy, path);
            }
        });
        return to;
    }

    /** It is synchronized because a signal's handler may delete what a row is deleting. */
    public static synchronized void delete(Path directory) {
        if (Files.exists(directory)) {
            walk(directory, all -> all.sorted(Comparator.reverseOrder()), Files::delete);
        }
    }

    /** Syncs the files and folders under a directory, as Lance does not. */
    public static void syncFiles(Path directory) {
        walk(directory, all -> all, path -> {
            try (FileChannel channel = FileChannel.open(path)) {
                channel.force(false);
            }
        });
    }

    /** Flushes what earlier work left unsynced, so that the next measurement does not pay for it. */
    public static void sync() {
        try {
            new ProcessBuilder("sync").inheritIO().start().onExit().join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
