package dev.sarissa.internal.write.sink;

import dev.sarissa.FunctionFailedException;
import dev.sarissa.InvalidInputException;
import dev.sarissa.work.RowFailure;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One call of a function threw, or returned what its outputs cannot hold. */
public final class CallFailure extends Exception {
    private static final long serialVersionUID = 1;

    private final String type;

    CallFailure(String type, String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
        this.type = type;
    }

    public boolean isWrongResult() {
        return type.equals(RowFailure.WRONG_RESULT);
    }

    public RowFailure onRow(int row) {
        return new RowFailure(row, type, String.valueOf(getMessage()));
    }

    public FunctionFailedException onFragment(long fragmentId) {
        return new FunctionFailedException(describe(fragmentId, onRow(0)), fragmentId, getCause());
    }

    /** A sentence about a failure. Sarissa's own errors need no type to be understood. */
    public static String describe(long fragmentId, RowFailure failure) {
        boolean isOwn = Set.of(
                        RowFailure.WRONG_RESULT, RowFailure.LOST_WORKER, InvalidInputException.class.getSimpleName())
                .contains(failure.type());
        String reason = isOwn
                ? failure.message()
                : "it raised " + failure.type() + (failure.message().isEmpty() ? "" : ": " + failure.message());
        return "The function failed on fragment %d: %s%s"
                .formatted(fragmentId, reason, reason.endsWith(".") ? "" : ".");
    }
}
