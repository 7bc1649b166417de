import dev.sarissa.cli.launcher.Installer;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.apache.commons.io.file.PathUtils;

/**
 * Makes the archive of the command. It holds this platform's native libraries, unpacked, so that no start has to extract
 * them. It runs in the module's folder, with the command's class path.
 */
public final class Archive {
    private Archive() {}

    /** The argument is the release. */
    public static void main(String[] arguments) throws IOException {
        Process uname = new ProcessBuilder("uname", "-sm").start();
        String platform = uname.inputReader().readLine();
        String name = "sarissa-" + arguments[0];
        Path scratch = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "archive");
        try {
            Path home = scratch.resolve(name);
            fill(home, platform);
            String suffix = platform.toLowerCase(Locale.ROOT).replace(' ', '-');
            pack(home, Path.of("target", "%s-%s.tar.gz".formatted(name, suffix)));
        } finally {
            PathUtils.deleteDirectory(scratch);
        }
    }

    private static void fill(Path home, String platform) throws IOException {
        Path lib = home.resolve("lib");
        Installer.main(new String[] {lib.toString(), lib.toString()});
        Files.writeString(lib.resolve("platform"), platform + "\n");
        Files.copy(Path.of("src/main/sh/launch.sh"), lib.resolve("launch.sh"));
        Files.createDirectory(home.resolve("bin"));
        Files.copy(Path.of("src/main/sh/sarissa"), home.resolve("bin/sarissa"));
        Files.copy(Path.of("../LICENSE"), home.resolve("LICENSE"));
        Files.copy(Path.of("../config/NOTICE"), home.resolve("NOTICE"));
        Files.copy(Path.of("target/THIRD-PARTY.txt"), home.resolve("THIRD-PARTY.txt"));
    }

    private static void pack(Path home, Path archive) throws IOException {
        GzipParameters fast = new GzipParameters();
        fast.setCompressionLevel(Deflater.BEST_SPEED);
        fast.setBufferSize(1 << 16);
        try (OutputStream gzip = new GzipCompressorOutputStream(Files.newOutputStream(archive), fast);
                TarArchiveOutputStream tar = new TarArchiveOutputStream(new BufferedOutputStream(gzip, 1 << 16));
                Stream<Path> paths = Files.walk(home)) {
            tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
            for (Path path : paths.sorted().toList()) {
                boolean folder = Files.isDirectory(path);
                // An entry made from a name alone has nothing of the builder's user or umask.
                TarArchiveEntry entry = new TarArchiveEntry(home.getParent().relativize(path) + (folder ? "/" : ""));
                if (path.getParent().equals(home.resolve("bin"))) {
                    entry.setMode(entry.getMode() | 0111);
                }
                entry.setSize(folder ? 0 : Files.size(path));
                tar.putArchiveEntry(entry);
                if (!folder) {
                    Files.copy(path, tar);
                }
                tar.closeArchiveEntry();
            }
        }
    }
}
