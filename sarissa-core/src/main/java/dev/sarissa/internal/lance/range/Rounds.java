package dev.sarissa.internal.lance.range;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Gathers the needs of a read's decoders, so that they wait for the store together. A decoder says which bytes it
 * wants and what to do with them. That step may want more, as one does that has read a page's index. It is for one
 * thread.
 */
public final class Rounds {
    private final RangeSource source;
    private Ranges wanted = new Ranges();
    private List<Consumer<FileBytes>> steps = new ArrayList<>();

    public Rounds(RangeSource source) {
        this.source = source;
    }

    /** Whether a round takes so long that it pays to fetch more in order to need fewer. */
    public boolean isDistant() {
        return source.file().store().isDistant();
    }

    /** Adds a range to the next round. */
    public void want(long offset, long length) {
        RangeSource.checkHolds(source.file().bytes(), offset, length);
        wanted.add(offset, length);
    }

    /** Runs a step with the bytes of the next round, after those that were added before it. */
    public void then(Consumer<FileBytes> step) {
        steps.add(step);
    }

    /** Runs rounds until no step is left. */
    public void run() {
        while (!steps.isEmpty()) {
            Ranges ranges = wanted;
            List<Consumer<FileBytes>> due = steps;
            wanted = new Ranges();
            steps = new ArrayList<>();
            try (FileBytes bytes = source.fetch(ranges)) {
                due.forEach(step -> step.accept(bytes));
            }
        }
    }
}
