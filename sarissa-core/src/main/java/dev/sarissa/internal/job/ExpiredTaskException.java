package dev.sarissa.internal.job;

import dev.sarissa.InvalidInputException;

/** What a task was to read is gone. Its rows are still pending, and a new plan has them. */
public final class ExpiredTaskException extends InvalidInputException {
    private static final long serialVersionUID = 1;

    ExpiredTaskException(long fragmentId, String reason) {
        super("The task for fragment %d has expired: %s. Ask for the pending tasks again."
                .formatted(fragmentId, reason));
    }
}
