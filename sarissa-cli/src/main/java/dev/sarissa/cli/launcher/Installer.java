package dev.sarissa.cli.launcher;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Copies the class path out of Maven's reach, so that a later build cannot disturb a running command, and unpacks this
 * platform's native libraries, which would otherwise be extracted on every start.
 */
public final class Installer {
    private static final Pattern NATIVE_JAR = Pattern.compile("(lance-core|duckdb_jdbc|zstd-jni)-.*");
    private static final Pattern NATIVE_ENTRY = Pattern.compile(".*\\.(so|dylib|dll)(_\\w+)?");
    private static final boolean MAC = System.getProperty("os.name").startsWith("Mac");
    private static final boolean ARM = System.getProperty("os.arch").equals("aarch64");

    /** The names that the libraries' makers give to this platform. */
    private static final Pattern THIS_PLATFORM = Pattern.compile("(^|[/_])%s[-_/]%s(/|$)"
            .formatted(MAC ? "(darwin|macos)" : "linux", ARM ? "(aarch64|arm64)" : "(x86[-_]64|amd64)"));

    private Installer() {}

    /**
     * Takes a build folder to fill, and a folder for the libraries that builds share. Installs its own class path, and
     * lists it relative to the build folder, so that the folders can be moved.
     */
    public static void main(String[] arguments) throws IOException {
        Path build = Files.createDirectories(Path.of(arguments[0]));
        Path shared = Files.createDirectories(Path.of(arguments[1]));
        List<String> classPath = new ArrayList<>();
        List<String> libraryPath = new ArrayList<>();
        for (Path jar : Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .map(Path::of)
                .toList()) {
            String name = jar.getFileName().toString();
            Path copy = (name.startsWith("sarissa-") ? build : shared).resolve(name);
            if (NATIVE_JAR.matcher(name).matches()) {
                Files.createDirectories(natives(copy));
                libraryPath.add(build.relativize(natives(copy)).toString());
            }
            if (name.startsWith("sarissa-") || !Files.exists(copy)) {
                install(jar, copy);
            }
            classPath.add(build.relativize(copy).toString());
        }
        Files.write(build.resolve("classpath"), classPath);
        Files.write(build.resolve("librarypath"), libraryPath);
    }

    private static Path natives(Path jar) {
        return jar.resolveSibling(jar.getFileName() + ".native");
    }

    /** The jar appears last, so an interrupted installation is done again. */
    private static void install(Path jar, Path copy) throws IOException {
        Path draft = copy.resolveSibling(copy.getFileName() + ".tmp");
        if (NATIVE_JAR.matcher(jar.getFileName().toString()).matches()) {
            split(jar, draft, natives(copy));
        } else {
            Files.copy(jar, draft, StandardCopyOption.REPLACE_EXISTING);
        }
        Files.move(draft, copy, StandardCopyOption.ATOMIC_MOVE);
    }

    private static void split(Path jar, Path classes, Path natives) throws IOException {
        try (ZipFile source = new ZipFile(jar.toFile());
                ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(classes)))) {
            List<? extends ZipEntry> entries = source.stream().toList();
            // On any other platform the jar stays whole, for its own loader to choose from.
            boolean known = (MAC || System.getProperty("os.name").equals("Linux"))
                    && List.of("aarch64", "amd64", "x86_64").contains(System.getProperty("os.arch"));
            for (ZipEntry entry : entries) {
                try (InputStream content = source.getInputStream(entry)) {
                    if (!known || !NATIVE_ENTRY.matcher(entry.getName()).matches()) {
                        out.putNextEntry(new ZipEntry(entry.getName()));
                        content.transferTo(out);
                    } else if (THIS_PLATFORM.matcher(entry.getName()).find()) {
                        String library = entry.getName().replaceFirst("^(?:.*/)?lib([^/]*)\\.\\w+$", "$1");
                        Files.copy(
                                content,
                                natives.resolve(System.mapLibraryName(library)),
                                StandardCopyOption.REPLACE_EXISTING);
                    }
                }
            }
        }
    }
}
