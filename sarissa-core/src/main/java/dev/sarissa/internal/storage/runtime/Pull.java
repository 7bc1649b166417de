package dev.sarissa.internal.storage.runtime;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Turns a source that answers null at its end into a lazy iterator or stream. */
public final class Pull {
    private Pull() {}

    public static <T> Iterator<T> iterator(Supplier<@Nullable T> source) {
        return new Iterator<>() {
            private @Nullable T next;
            private boolean ended;

            @Override
            public boolean hasNext() {
                if (next == null && !ended) {
                    next = source.get();
                    ended = next == null;
                }
                return !ended;
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                T item = requireNonNull(next);
                next = null;
                return item;
            }
        };
    }

    public static <T> Stream<T> stream(Supplier<@Nullable T> source) {
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(iterator(source), Spliterator.ORDERED), false);
    }
}
