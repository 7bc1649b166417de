package dev.sarissa;

import org.jspecify.annotations.Nullable;

/**
 * The store never said whether a commit landed, and it may still land. Repeat the call on {@link Table#withKey} with
 * {@link #key()}: it then applies exactly once. It is no {@link StorageException}, since a plain repeat could apply
 * the change twice.
 */
public final class CommitUnknownException extends SarissaException {
    private static final long serialVersionUID = 1;

    private final String key;

    /** An error about the change that carries {@code key}. */
    public CommitUnknownException(String message, String key, @Nullable Throwable cause) {
        super(message, cause);
        this.key = key;
    }

    /** The key of the change whose outcome is unknown. */
    public String key() {
        return key;
    }
}
