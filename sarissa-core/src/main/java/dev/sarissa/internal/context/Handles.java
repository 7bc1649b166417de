package dev.sarissa.internal.context;

import dev.sarissa.InvalidInputException;

/** Gets from an API type that Sarissa handed out back to the class behind it. */
public final class Handles {
    private Handles() {}

    public static <T> T unwrap(Object handle, Class<T> type) {
        if (!type.isInstance(handle)) {
            throw new InvalidInputException("Expected an object that Sarissa made, but got a %s."
                    .formatted(handle.getClass().getName()));
        }
        return type.cast(handle);
    }
}
