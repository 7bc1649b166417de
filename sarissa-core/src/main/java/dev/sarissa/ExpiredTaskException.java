package dev.sarissa;

import org.jspecify.annotations.Nullable;

/** What a job's task was to read is gone. Its rows are still pending, and {@link Job#pending} has new tasks for them. */
public final class ExpiredTaskException extends InvalidInputException {
    private static final long serialVersionUID = 1;

    /** An error for the task of this fragment, with the reason why it has expired. */
    public ExpiredTaskException(long fragmentId, String reason, @Nullable Throwable cause) {
        super(
                "The task for fragment %d has expired: %s. Ask for the pending tasks again."
                        .formatted(fragmentId, reason),
                cause);
    }
}
