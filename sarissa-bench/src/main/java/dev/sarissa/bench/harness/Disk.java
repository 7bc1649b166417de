package dev.sarissa.bench.harness;

import dev.sarissa.InvalidInputException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Iterator;
import java.util.concurrent.atomic.LongAdder;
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
        forEachFile(Path.of(directory), (file, size) -> bytes.add(size));
        return bytes.sum();
    }

    /** Reads the files under a directory, so that they are in the page cache. */
    static void warm(Path directory) {
        if (Files.exists(directory)) {
            forEachFile(directory, (file, size) -> Files.copy(file, OutputStream.nullOutputStream()));
        }
    }

    private interface FileAction {
        void accept(Path file, long size) throws IOException;
    }

    private static void forEachFile(Path directory, FileAction action) {
        try {
            Files.walkFileTree(directory, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    action.accept(file, attributes.size());
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
        try (Stream<Path> paths = Files.walk(source)) {
            for (Iterator<Path> each = paths.iterator(); each.hasNext(); ) {
                Path path = each.next();
                Path copy = Path.of(to).resolve(source.relativize(path));
                if (Files.isDirectory(path)) {
                    Files.createDirectories(copy);
                } else {
                    Files.createLink(copy, path);
                }
            }
            return to;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** It is synchronized because a signal's handler may delete what a row is deleting. */
    public static synchronized void delete(Path directory) {
        if (!Files.exists(directory)) {
            return;
        }
        try {
            Files.walkFileTree(directory, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    Files.delete(file);
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult postVisitDirectory(Path emptied, IOException failure) throws IOException {
                    Files.delete(emptied);
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Syncs the files and folders under a directory, as Lance does not. */
    public static void syncFiles(Path directory) {
        try (Stream<Path> paths = Files.walk(directory)) {
            for (Path path : paths.toList()) {
                try (FileChannel channel = FileChannel.open(path)) {
                    channel.force(false);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Flushes what earlier work left unsynced, so that the next measurement does not pay for it. */
    static void sync() {
        try {
            new ProcessBuilder("sync").inheritIO().start().onExit().join();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
