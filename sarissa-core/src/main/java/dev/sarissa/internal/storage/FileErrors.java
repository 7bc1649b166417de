package dev.sarissa.internal.storage;

import dev.sarissa.StorageException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Turns a failure of the file system into an error with a cause and a next step. */
public final class FileErrors {
    private FileErrors() {}

    /** The error for a failure to {@code action} (a verb) a file. */
    public static StorageException cannot(String action, Object file, Exception cause) {
        return new StorageException("Cannot %s %s: %s".formatted(action, file, explain(cause)), cause);
    }

    private static String explain(Exception cause) {
        String reason = cause instanceof FileSystemException failure ? failure.getReason() : cause.getMessage();
        if (reason == null) {
            reason = cause.getClass().getSimpleName();
        }
        if (reason.contains("No space left") || reason.contains("quota exceeded")) {
            return "the disk is full. Free some space and try again.";
        }
        if (cause instanceof AccessDeniedException || reason.contains("Permission denied")) {
            return "permission denied. Check the owner and mode of the file and its directories.";
        }
        if (cause instanceof NoSuchFileException) {
            return "it does not exist.";
        }
        if (cause instanceof FileAlreadyExistsException || reason.contains("Not a directory")) {
            return "a part of the path is a file, not a directory. Check the table's location.";
        }
        return reason + ".";
    }
}
