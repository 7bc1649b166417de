package dev.sarissa.sql.input;

import dev.sarissa.InvalidInputException;
import dev.sarissa.sql.value.Texts;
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
import java.util.stream.Stream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.lang3.StringUtils;

/** Finds the files that the arguments of a command name. */
record InputFinder(Load load) {
    /** Turns an argument into files: folders and globs are expanded, and pipes are copied to disk. */
    List<InputFile> expand(String argument, InputStream stdin) throws IOException {
        Path path = Path.of(argument);
        if (argument.equals("-")) {
            return List.of(
                    new InputFile("standard input", load.copy(CloseShieldInputStream.wrap(stdin)), Path.of(""), load));
        } else if (Files.isDirectory(path) && !argument.isEmpty()) {
            return folder(path);
        } else if (Files.exists(path) && !argument.isEmpty()) {
            Path readable = Files.isRegularFile(path) ? path : load.copy(Files.newInputStream(path));
            return List.of(new InputFile(argument, readable, Path.of(""), load));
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
            if (!marker && (known || load.options.format != null)) {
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
            load.warn("Left out %s in %s, such as %s. Name a file to load it."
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
                    .map(path -> new InputFile(path.toString(), path, folder.relativize(path), load))
                    .filter(file -> !file.below().toString().matches("(?s)(.*/)?\\..*"))
                    .toList();
        } catch (UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
