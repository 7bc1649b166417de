package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.input.CloseShieldInputStream;

/** Turns arguments into files: folders and globs are expanded, and pipes are copied to disk. */
final class InputPaths implements AutoCloseable {
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

    private final InputStream stdin;
    private final Consumer<String> warnings;
    private final List<Path> copies = new ArrayList<>();

    InputPaths(InputStream stdin, Consumer<String> warnings) {
        this.stdin = stdin;
        this.warnings = warnings;
    }

    List<InputFile> expand(String argument, boolean formatIsGiven) throws IOException {
        if (argument.equals("-")) {
            return List.of(new InputFile("standard input", copy(CloseShieldInputStream.wrap(stdin)), Partition.NONE));
        }
        Path path = Path.of(argument);
        if (Files.isRegularFile(path)) {
            return List.of(new InputFile(argument, path, Partition.NONE));
        } else if (Files.isDirectory(path) && !argument.isEmpty()) {
            return folder(path, formatIsGiven);
        } else if (Files.exists(path) && !argument.isEmpty()) {
            return List.of(new InputFile(argument, copy(Files.newInputStream(path)), Partition.NONE));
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

    /** The file itself, or a copy that is not compressed. */
    InputFile seekable(InputFile file) throws IOException {
        return file.isCompressed() ? new InputFile(file.name(), copy(file.open()), file.partition()) : file;
    }

    /** Moves a stream into a temporary file that lasts until this is closed. */
    private Path copy(InputStream content) throws IOException {
        try (content) {
            Path copy = Files.createTempFile("sarissa-", ".input");
            copy.toFile().deleteOnExit();
            copies.add(copy);
            // Files.copy would replace the file by one that others may read.
            try (OutputStream out = Files.newOutputStream(copy)) {
                content.transferTo(out);
            }
            return copy;
        }
    }

    private List<InputFile> folder(Path folder, boolean formatIsGiven) throws IOException {
        List<InputFile> files = new ArrayList<>();
        List<Path> skipped = new ArrayList<>();
        for (Path file : walk(folder, Integer.MAX_VALUE)) {
            String name = file.getFileName().toString();
            boolean known = InputFormat.ofName(name) != null;
            boolean marker = folder.relativize(file).toString().matches("(?s)(.*/)?_.*");
            if (!marker && (known || formatIsGiven)) {
                files.add(InputFile.under(folder, file));
            } else if (known || !marker) {
                skipped.add(file);
            }
        }
        if (files.isEmpty()) {
            throw new InvalidInputException(
                    "The folder '%s' holds no Parquet, CSV, TSV, JSON Lines or Arrow file. If its files have other endings, give --format."
                            .formatted(folder));
        }
        if (!skipped.isEmpty()) {
            warnings.accept("Left out %s in %s, such as %s. Name a file to load it."
                    .formatted(Texts.count(skipped.size(), "file"), folder, skipped.get(0)));
        }
        return files;
    }

    private static List<InputFile> glob(String pattern) throws IOException {
        Matcher wildcard = WILDCARD.matcher(pattern);
        int fixed = wildcard.find() ? pattern.lastIndexOf('/', wildcard.start()) + 1 : 0;
        Path root = Path.of(pattern.substring(0, fixed));
        String rest = pattern.substring(fixed);
        if (!wildcard.find(0) || !Files.isDirectory(root)) {
            return List.of();
        }
        PathMatcher matcher;
        try {
            // As in a shell, "**/" also matches no folder at all.
            matcher = FileSystems.getDefault().getPathMatcher("glob:" + rest.replace("**/", "{**/,}"));
        } catch (IllegalArgumentException notAGlob) {
            return List.of();
        }
        return walk(
                        root,
                        rest.contains("**") ? Integer.MAX_VALUE : Path.of(rest).getNameCount())
                .stream()
                .filter(file -> matcher.matches(root.relativize(file)))
                .map(file -> InputFile.under(root, file))
                .toList();
    }

    /** The files under a folder, in name order, hidden ones aside. */
    private static List<Path> walk(Path folder, int depth) throws IOException {
        try (Stream<Path> paths = Files.walk(folder, depth, FileVisitOption.FOLLOW_LINKS)) {
            return paths.filter(path -> !Files.isDirectory(path))
                    .filter(path -> !folder.relativize(path).toString().matches("(?s)(.*/)?\\..*"))
                    .sorted()
                    .toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    @Override
    public void close() throws IOException {
        for (Path copy : copies) {
            Files.deleteIfExists(copy);
        }
    }
}
