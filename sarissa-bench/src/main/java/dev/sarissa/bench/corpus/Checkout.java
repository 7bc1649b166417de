package dev.sarissa.bench.corpus;

import dev.sarissa.cli.internal.corpus.Passages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.SortedMap;
import java.util.TreeMap;

/** Real text for the corpus, and enough of it to judge compression by. */
final class Checkout {
    private Checkout() {}

    /** From the Markdown, Java and Python files of a checkout, hidden folders and build output aside. */
    static Passages passages(Path root) {
        SortedMap<Path, String> documents = new TreeMap<>();
        try {
            Files.walkFileTree(root, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                    return !folder.equals(root) && hasName(folder, "\\..*|target|node_modules")
                            ? FileVisitResult.SKIP_SUBTREE
                            : FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    if (hasName(file, ".*\\.(md|java|py)")) {
                        documents.put(file, Files.readString(file));
                    }
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Passages(documents.values().stream());
    }

    private static boolean hasName(Path path, String pattern) {
        return String.valueOf(path.getFileName()).matches(pattern);
    }
}
