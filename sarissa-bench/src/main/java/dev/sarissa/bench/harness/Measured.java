package dev.sarissa.bench.harness;

import java.io.Serializable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A probe's result, or the reason that there is none.
 *
 * @param overSeconds the limit that a timed step exceeded, or 0
 */
public record Measured<T>(@Nullable T value, String reason, int overSeconds) implements Serializable {
    static <T> Measured<T> of(T value) {
        return new Measured<>(value, "", 0);
    }

    static <T> Measured<T> missing(String reason) {
        return new Measured<>(null, reason, 0);
    }

    static <T> Measured<T> over(int seconds) {
        return new Measured<>(null, "over " + seconds + " s", seconds);
    }

    public T require() {
        if (value == null) {
            throw new IllegalStateException(reason);
        }
        return value;
    }

    public <R> Measured<R> map(Function<T, R> function) {
        return new Measured<>(value == null ? null : function.apply(value), reason, overSeconds);
    }

    /** Goes on to a measurement that needs this one's result. */
    public <R> Measured<R> then(Function<T, Measured<R>> next) {
        return value == null ? missing(reason) : next.apply(value);
    }

    @Override
    public String toString() {
        return value == null ? reason : value.toString();
    }
}
