package dev.sarissa.cli;

import dev.sarissa.sql.value.Texts;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;

/** One line on standard error that shows how far a job is. It draws nothing unless that is a terminal. */
final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final long REDRAW_NANOS = 100_000_000;

    private final Console console;
    private final LongSupplier findTotal;
    private long total = -1;
    private final BiFunction<Long, Long, String> caption;
    private long done;
    private long drawnAt = System.nanoTime();

    /** Asks for the total only if it will be shown, and once work has begun: by then a job has tested its filter. */
    ProgressBar(Console console, LongSupplier totalRows) {
        this(console, totalRows, (done, total) -> Units.number(done) + " of " + Texts.count(total, "row"));
    }

    private ProgressBar(Console console, LongSupplier total, BiFunction<Long, Long, String> caption) {
        this.console = console;
        findTotal = total;
        this.caption = caption;
    }

    static ProgressBar ofBytes(Console console, LongSupplier totalBytes) {
        return new ProgressBar(
                console, totalBytes, (done, total) -> Units.bytes(done) + " of " + Units.bytes(total) + "\u001b[K");
    }

    synchronized void advance(long amount) {
        done += amount;
        if (total < 0) {
            total = console.errIsTerminal() ? findTotal.getAsLong() : 0;
        }
        if (total > 0 && System.nanoTime() - drawnAt >= REDRAW_NANOS) {
            drawnAt = System.nanoTime();
            int filled = (int) (WIDTH * Math.min(1, (double) done / total));
            console.err()
                    .print("\r[%s%s] %s"
                            .formatted("#".repeat(filled), " ".repeat(WIDTH - filled), caption.apply(done, total)));
        }
    }

    @Override
    public void close() {
        if (total > 0) {
            console.err().print("\r\u001b[K");
        }
    }
}
