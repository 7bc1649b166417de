package dev.sarissa.spi;

import dev.sarissa.InvalidInputException;

/** The rules for paths, which are the same in every store. */
public final class ObjectPaths {
    /** Starts the name of a partial write. Lance's own temporary files start this way too. */
    public static final String TEMPORARY_PREFIX = ".tmp";

    private ObjectPaths() {}

    /** Returns the path, and refuses one that could name anything but an object under the store's location. */
    public static String object(String path) {
        int start = 0;
        while (start <= path.length()) {
            int slash = path.indexOf('/', start);
            int end = slash < 0 ? path.length() : slash;
            if (end == start || (path.charAt(start) == '.' && isReserved(path.substring(start, end)))) {
                throw refused(path);
            }
            start = end + 1;
        }
        if (path.indexOf('\0') >= 0) {
            throw refused(path);
        }
        return path;
    }

    /** What the paths in a directory start with: nothing for the root, and otherwise its path and a slash. */
    public static String prefix(String directory) {
        if (directory.isEmpty()) {
            return "";
        }
        return directory.endsWith("/")
                ? object(directory.substring(0, directory.length() - 1)) + "/"
                : object(directory) + "/";
    }

    private static boolean isReserved(String name) {
        return name.equals(".") || name.equals("..") || name.startsWith(TEMPORARY_PREFIX);
    }

    private static InvalidInputException refused(String path) {
        return new InvalidInputException(
                "'%s' is not a path inside a table: it must be relative, with no empty, '.', '..' or '%s*' part."
                        .formatted(path, TEMPORARY_PREFIX));
    }
}
