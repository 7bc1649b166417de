package dev.sarissa.internal.job;

import dev.sarissa.internal.storage.runtime.Environment;
import dev.sarissa.internal.write.CellWriter;

/**
 * Says when one worker stages what it has written. That is after each fragment, except that small and quick ones wait
 * for the next, so that they share a file and a receipt.
 */
final class StagingPace {
    /** An export must rewrite a shared file, so a short job, which would gain little, shares none. */
    private static final int FRAGMENTS_ALONE = 16;

    /** The work that may wait, and so be lost with a worker beside the fragment that it is on. */
    private static final long WAITING_MILLIS_MAX = 1000;

    private final Environment environment;
    private long fragments;
    private long dueMillis;

    StagingPace(Environment environment) {
        this.environment = environment;
    }

    /** Is asked once after each fragment. */
    boolean isDue(CellWriter cells) {
        long now = environment.nowMillis();
        boolean due = ++fragments <= FRAGMENTS_ALONE || !cells.hasRoom() || now >= dueMillis;
        if (due) {
            dueMillis = now + WAITING_MILLIS_MAX;
        }
        return due;
    }
}
