package dev.sarissa.internal.merge;

import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Merges sequences that are each in the order of row addresses. */
final class AddressOrder {
    private AddressOrder() {}

    /** A place in such a sequence. It starts before the first item. */
    interface Cursor {
        /** Moves to the next item, and tells whether there is one. */
        boolean advance();

        long address();
    }

    /** Shows each cursor at each of its items, lowest address first. */
    static <C extends Cursor> void merge(List<C> cursors, Consumer<C> action) {
        PriorityQueue<C> waiting = new PriorityQueue<>((a, b) -> Long.compareUnsigned(a.address(), b.address()));
        cursors.stream().filter(Cursor::advance).forEach(waiting::add);
        while (!waiting.isEmpty()) {
            C lowest = waiting.remove();
            boolean more;
            do {
                action.accept(lowest);
                more = lowest.advance();
            } while (more
                    && (waiting.isEmpty()
                            || Long.compareUnsigned(
                                            lowest.address(), waiting.element().address())
                                    < 0));
            if (more) {
                waiting.add(lowest);
            }
        }
    }
}
