package dev.sarissa.internal.file.lance.range;

import dev.sarissa.internal.file.ByteBudget;
import dev.sarissa.internal.storage.runtime.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Gathers the needs of a read's decoders, so that they wait for the store together. A decoder says which bytes it
 * wants and what to do with them. That step may want more, as one does that has read a page's index. It is for one
 * thread.
 */
public final class Rounds {
    /** How many other files are read at once from a distant store. */
    private static final int FILES_MAX = 64;

    private final RangeSource source;
    private Ranges wanted = new Ranges();
    private List<Consumer<FileBytes>> steps = new ArrayList<>();
    private final List<Runnable> others = new ArrayList<>(0);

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
        wanted.add(offset, offset + length);
    }

    /** Runs a step with the bytes of the next round, after those that were added before it. */
    public void then(Consumer<FileBytes> step) {
        steps.add(step);
    }

    /** Has the next round also wait for a read of another file. That may run on any thread, beside the steps. */
    public void alongside(Runnable read) {
        others.add(read);
    }

    /** Runs rounds until no step is left. */
    public void run() {
        run(ByteBudget.unlimited());
    }

    /** The same, but a round that would fetch too much for a budget is not begun. */
    public void run(ByteBudget budget) {
        while (!steps.isEmpty() || !others.isEmpty()) {
            Ranges ranges = wanted;
            List<Consumer<FileBytes>> due = steps;
            wanted = new Ranges();
            steps = new ArrayList<>();
            if (others.isEmpty()) {
                run(ranges, due, budget);
            } else {
                List<Runnable> reads = new ArrayList<>(others);
                others.clear();
                reads.add(0, () -> run(ranges, due, budget));
                int threads = isDistant() ? Math.min(reads.size(), FILES_MAX) : 1;
                Workers.run(source.executor(), threads, reads.iterator(), Runnable::run);
            }
        }
    }

    private void run(Ranges ranges, List<Consumer<FileBytes>> due, ByteBudget budget) {
        source.fetch(ranges, budget, bytes -> due.forEach(step -> step.accept(bytes)));
    }
}
