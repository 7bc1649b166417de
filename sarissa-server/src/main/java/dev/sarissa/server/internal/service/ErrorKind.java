package dev.sarissa.server.internal.service;

import dev.sarissa.CommitUnknownException;
import dev.sarissa.ConflictException;
import dev.sarissa.CorruptTableException;
import dev.sarissa.ExpiredTaskException;
import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.NotFoundException;
import dev.sarissa.SarissaException;
import dev.sarissa.StorageException;
import dev.sarissa.UnsupportedFeatureException;
import java.util.Locale;

/** The kinds of error that a client is told of. */
public enum ErrorKind {
    INVALID_INPUT,
    NOT_FOUND,
    EXPIRED_TASK,
    CONFLICT,
    STORAGE,
    COMMIT_UNKNOWN,
    CORRUPT_TABLE,
    UNSUPPORTED,
    UNAUTHENTICATED,
    PERMISSION_DENIED,
    BUSY,
    INTERNAL;

    /** Its spelling on the wire, in the log and in metrics. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    static ErrorKind of(SarissaException error) {
        if (error instanceof ExpiredTaskException) {
            return EXPIRED_TASK;
        } else if (error instanceof NotFoundException) {
            return NOT_FOUND;
        } else if (error instanceof InvalidInputException || error instanceof FunctionFailedException) {
            return INVALID_INPUT;
        } else if (error instanceof ConflictException) {
            return CONFLICT;
        } else if (error instanceof CommitUnknownException) {
            return COMMIT_UNKNOWN;
        } else if (error instanceof CorruptTableException) {
            return CORRUPT_TABLE;
        } else if (error instanceof StorageException) {
            return STORAGE;
        }
        return error instanceof UnsupportedFeatureException ? UNSUPPORTED : INTERNAL;
    }
}
