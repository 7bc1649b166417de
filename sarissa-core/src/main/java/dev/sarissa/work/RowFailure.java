package dev.sarissa.work;

import java.io.Serializable;

/**
 * A row on which the function has failed.
 *
 * @param row its position among the task's rows, from 0, or its address if it has no task
 * @param type such as the class of an exception, or {@link #WRONG_RESULT}
 */
public record RowFailure(long row, String type, String message) implements Serializable {
    /** The type of a result that has the wrong length or columns, or a value that its column cannot hold. */
    public static final String WRONG_RESULT = "WrongResult";

    /** The type of a failure that ended the function's process. */
    public static final String LOST_WORKER = "LostWorker";
}
