package dev.sarissa.spark;

import dev.sarissa.SarissaException;

/** Spark could not finish a backfill. What it computed stays staged, and the same call resumes the job. */
public final class BackfillFailedException extends SarissaException {
    private static final long serialVersionUID = 1;

    /** Makes one with the failure of the Spark job as its cause. */
    public BackfillFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
