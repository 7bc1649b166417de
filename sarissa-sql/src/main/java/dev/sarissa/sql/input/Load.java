package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.internal.ParquetFiles;
import dev.sarissa.sql.value.Texts;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Finds the files of one command, and holds what they share. */
public final class Load implements Closeable {
    private static final int WARNINGS_MAX = 20;

    final InputOptions options;
    final Destination destination;
    final BufferAllocator allocator;

    /** Takes the warnings about rows that are left out, so that the limit of {@link #warn} never hides one. */
    final Consumer<String> omissions;

    private final List<File> copies = new ArrayList<>();
    private @Nullable ParquetFiles parquet;
    private int warned;

    public Load(InputOptions options, Destination destination, Consumer<String> warnings, BufferAllocator allocator) {
        options.settle();
        this.options = options;
        this.destination = destination;
        this.omissions = warnings;
        this.allocator = allocator;
    }

    /** Turns an argument into files: folders and globs are expanded, and pipes are copied to disk. */
    List<InputFile> expand(String argument, InputStream stdin) throws IOException {
        Path path = Path.of(argument);
        if (argument.equals("-")) {
            return List.of(
                    new InputFile("standard input", copy(CloseShieldInputStream.wrap(stdin)), Path.of(""), this));
        } else if (Files.isDirectory(path) && !argument.isEmpty()) {
            return folder(path);
        } else if (Files.exists(path) && !argument.isEmpty()) {
            Path readable = Files.isRegularFile(path) ? path : copy(Files.newInputStream(path));
            return List.of(new InputFile(argument, readable, Path.of(""), this));
        }
        List<InputFile> matches = glob(path.toString());
        if (matches.isEmpty()) {
            String next = argument.contains("://")
                    ? "Input files must be local: download it, or pipe it in as '-'."
                    : "Check the path.";
            throw new InvalidInputException("There is no file '%s'. %s".formatted(argument, next));
        }
        return matches;
    }

    private List<InputFile> folder(Path folder) throws IOException {
        List<InputFile> files = new ArrayList<>();
        List<Path> skipped = new ArrayList<>();
        for (InputFile file : walk(folder, Integer.MAX_VALUE)) {
            boolean known = InputFormat.ofName(file.path().getFileName().toString()) != null;
            boolean marker = file.below().toString().matches("(?s)(.*/)?_.*");
            if (!marker && (known || options.format != null)) {
                files.add(file);
            } else if (known || !marker) {
                skipped.add(file.path());
            }
        }
        if (files.isEmpty()) {
            throw new InvalidInputException(
                    "The folder '%s' holds no Parquet, CSV, TSV, JSON Lines or Arrow file. If its files have other endings, give --format."
                            .formatted(folder));
        } else if (!skipped.isEmpty()) {
            warn("Left out %s in %s, such as %s. Name a file to load it."
                    .formatted(Texts.count(skipped.size(), "file"), folder, skipped.get(0)));
        }
        return files;
    }

    private List<InputFile> glob(String pattern) throws IOException {
        int wildcard = StringUtils.indexOfAny(pattern, "*?[{");
        int fixed = pattern.lastIndexOf('/', wildcard) + 1;
        Path root = Path.of(pattern.substring(0, fixed));
        String rest = pattern.substring(fixed);
        if (wildcard < 0 || !Files.isDirectory(root)) {
            return List.of();
        }
        try {
            // As in a shell, "**/" also matches no folder at all.
            PathMatcher matcher = FileSystems.getDefault().getPathMatcher("glob:" + rest.replace("**/", "{**/,}"));
            int depth = rest.contains("**") ? Integer.MAX_VALUE : Path.of(rest).getNameCount();
            return walk(root, depth).stream()
                    .filter(file -> matcher.matches(file.below()))
                    .toList();
        } catch (IllegalArgumentException notAGlob) {
            return List.of();
        }
    }

    /** The files under a folder, in name order, hidden ones aside. */
    private List<InputFile> walk(Path folder, int depth) throws IOException {
        try (Stream<Path> paths = Files.walk(folder, depth, FileVisitOption.FOLLOW_LINKS)) {
            return paths.filter(path -> !Files.isDirectory(path))
                    .sorted()
                    .map(path -> new InputFile(path.toString(), path, folder.relativize(path), this))
                    .filter(file -> !file.below().toString().matches("(?s)(.*/)?\\..*"))
                    .toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    void warn(String warning) {
        if (++warned <= WARNINGS_MAX + 1) {
            omissions.accept(warned <= WARNINGS_MAX ? warning : "There are further warnings, which are not shown.");
        }
    }

    ParquetFiles parquet() {
        parquet = parquet != null ? parquet : new ParquetFiles(allocator);
        return parquet;
    }

    /** Moves a stream into a temporary file that lasts until this is closed. */
    Path copy(InputStream content) throws IOException {
        try (content) {
            File copy = Files.createTempFile("sarissa-", ".input").toFile();
            copy.deleteOnExit();
            copies.add(copy);
            // Files.copy would replace the file by one that others may read.
            FileUtils.copyToFile(content, copy);
            return copy.toPath();
        }
    }

    @Override
    public void close() {
        copies.forEach(FileUtils::deleteQuietly);
        if (parquet != null) {
            parquet.close();
        }
    }
}
