package dev.sarissa.internal.file.lance;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Set;
import org.apache.arrow.memory.util.MemoryUtil;
import org.lance.JniLoader;

/** Loads what data files need, and explains a JVM that cannot. */
final class NativeLibraries {
    private static final Set<String> PLATFORMS = Set.of("Linux amd64", "Linux aarch64", "Mac OS X aarch64");

    private NativeLibraries() {}

    static void checkArrow() {
        if (!ByteBuffer.class.getModule().isOpen("java.nio", MemoryUtil.class.getModule())) {
            throw new InvalidInputException("Cannot read or write rows: Arrow needs access to java.nio."
                    + " Start Java with --add-opens=java.base/java.nio=ALL-UNNAMED.");
        }
    }

    static void loadLance() {
        checkPlatform(System.getProperty("os.name") + " " + System.getProperty("os.arch"));
        try {
            JniLoader.ensureLoaded();
        } catch (LinkageError e) {
            throw new StorageException(
                    ("Cannot load Lance's native library: %s. It is unpacked into java.io.tmpdir (%s), which needs"
                                    + " 200 MB free and must allow execution.")
                            .formatted(
                                    Objects.requireNonNullElse(e.getCause(), e), System.getProperty("java.io.tmpdir")),
                    e);
        }
    }

    static void checkPlatform(String platform) {
        if (!PLATFORMS.contains(platform)) {
            throw new InvalidInputException("Cannot write rows on " + platform
                    + ": Lance's library is built for Linux on x86-64 and arm64, and for macOS on arm64."
                    + " Use one of those.");
        }
    }
}
