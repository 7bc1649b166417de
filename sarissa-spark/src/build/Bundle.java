import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Makes the bundle by adding the shaded classes to a copy of Lance's jar. Shading that jar too would compress its 500 MB
 * of native libraries again, which takes longer than the rest of the build.
 */
public final class Bundle {
    private Bundle() {}

    /** The arguments are Lance's jar, the shaded jar and the bundle. */
    public static void main(String[] args) throws IOException {
        Path bundle = Files.copy(Path.of(args[0]), Path.of(args[2]), REPLACE_EXISTING);
        try (FileSystem from = FileSystems.newFileSystem(Path.of(args[1]));
                FileSystem to = FileSystems.newFileSystem(bundle);
                Stream<Path> entries = Files.walk(from.getPath("/"))) {
            for (Path entry : entries.filter(Files::isRegularFile).toList()) {
                Path target = to.getPath(entry.toString());
                Files.createDirectories(target.getParent());
                Files.write(target, Files.readAllBytes(entry));
            }
        }
        Files.delete(Path.of(args[1]));
    }
}
