package dev.sarissa.internal.storage.runtime;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Turns a source that answers null at its end into a lazy iterator or stream. */
public final class Pull {
    private Pull() {}

    public static <T> Iterator<T> iterator(Supplier<@Nullable T> source) {
        return Spliterators.iterator(spliterator(source));
    }

    public static <T> Stream<T> stream(Supplier<@Nullable T> source) {
        return StreamSupport.stream(spliterator(source), false);
    }

    private static <T> Spliterator<T> spliterator(Supplier<@Nullable T> source) {
        return new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, Spliterator.ORDERED) {
            private boolean ended;

            @Override
            public boolean tryAdvance(Consumer<? super T> action) {
                T item = ended ? null : source.get();
                ended = item == null;
                if (item != null) {
                    action.accept(item);
                }
                return item != null;
            }
        };
    }
}
