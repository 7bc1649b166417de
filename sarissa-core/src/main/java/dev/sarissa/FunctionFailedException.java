package dev.sarissa;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link BatchFunction} threw, or returned the wrong rows or types. Work on other rows stays staged. */
public final class FunctionFailedException extends SarissaException {
    private static final long serialVersionUID = 1;

    private final long fragmentId;
    private final @Nullable Long rowId;

    /** An error about one fragment. The cause is what the function threw. */
    public FunctionFailedException(String message, long fragmentId, @Nullable Throwable cause) {
        this(message, fragmentId, null, cause);
    }

    /** The same about one row, if {@code rowId} is not null. */
    public FunctionFailedException(String message, long fragmentId, @Nullable Long rowId, @Nullable Throwable cause) {
        super(message, cause);
        this.fragmentId = fragmentId;
        this.rowId = rowId;
    }

    /** The first fragment on which the function failed. */
    public long fragmentId() {
        return fragmentId;
    }

    /** The {@link Scan#ROW_ID} of a row there on which it fails, unless no single row is to blame. */
    public Optional<Long> rowId() {
        return Optional.ofNullable(rowId);
    }
}
