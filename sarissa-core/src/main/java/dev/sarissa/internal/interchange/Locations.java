package dev.sarissa.internal.interchange;

import dev.sarissa.InvalidInputException;
import dev.sarissa.StorageException;
import dev.sarissa.internal.metadata.Layout;
import dev.sarissa.internal.metadata.model.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Keeps a table's files out of reach of a Lance dataset's cleanup, and the other way round. */
final class Locations {
    private Locations() {}

    static void checkApart(String table, String dataset) {
        String place = real(dataset);
        if (isWithin(real(table), place)
                || Stream.of(DataFile.DIRECTORY, Layout.DIRECTORY)
                        .map(name -> real(table + "/" + name))
                        .anyMatch(own -> isWithin(place, own) || isWithin(own, place))) {
            throw new InvalidInputException(
                    ("The table (%s) and the Lance dataset (%s) overlap, so the cleanup of one could delete files of"
                                    + " the other. Give each a directory of its own.")
                            .formatted(table, dataset));
        }
    }

    static boolean isWithin(String inner, String outer) {
        return (inner + "/").startsWith(outer + "/");
    }

    /** A local location with the symbolic links resolved in as much of it as exists. A URI stays as it is. */
    static String real(String location) {
        if (location.contains("://")) {
            return location;
        }
        Path path = Path.of(location);
        for (Path part = path; part != null; part = part.getParent()) {
            if (Files.exists(part)) {
                try {
                    return part.toRealPath().resolve(part.relativize(path)).toString();
                } catch (IOException e) {
                    throw new StorageException("Cannot resolve %s: %s. Check its permissions.".formatted(part, e), e);
                }
            }
        }
        return location;
    }
}
