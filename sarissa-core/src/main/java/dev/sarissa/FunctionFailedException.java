package dev.sarissa;

import org.jspecify.annotations.Nullable;

/** A {@link BatchFunction} threw, or returned the wrong rows or types. Work on other fragments stays staged. */
public final class FunctionFailedException extends SarissaException {
    private static final long serialVersionUID = 1;

    private final long fragmentId;

    /** An error about one fragment. The cause is what the function threw. */
    public FunctionFailedException(String message, long fragmentId, @Nullable Throwable cause) {
        super(message, cause);
        this.fragmentId = fragmentId;
    }

    /** The first fragment on which the function failed. */
    public long fragmentId() {
        return fragmentId;
    }
}
