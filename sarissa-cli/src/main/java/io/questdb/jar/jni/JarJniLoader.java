package io.questdb.jar.jni;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The one call that Lance makes to load its library. The original copies all 180 MB to a temporary file on each start,
 * and a killed process leaves that behind. This one loads the copy that the launcher has unpacked.
 */
public interface JarJniLoader {
    /** Loads a library from the class path if it is still packed there, and else from the library path. */
    static void loadLib(Class<?> owner, String folder, String name) {
        String os = System.getProperty("os.name").startsWith("Mac") ? "darwin" : "linux";
        String arch = System.getProperty("os.arch").replaceFirst("amd64|x86_64", "x86-64");
        String resource = "%s/%s-%s/%s".formatted(folder, os, arch, System.mapLibraryName(name));
        try (InputStream packed = owner.getResourceAsStream(resource)) {
            if (packed == null) {
                System.loadLibrary(name);
                return;
            }
            Path scratch = Files.createTempDirectory(name);
            Path copy = scratch.resolve(System.mapLibraryName(name));
            try {
                Files.copy(packed, copy);
                System.load(copy.toAbsolutePath().toString());
            } finally {
                Files.deleteIfExists(copy);
                Files.delete(scratch);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot unpack " + resource, e);
        }
    }
}
