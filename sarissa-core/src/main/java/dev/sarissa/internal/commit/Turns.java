package dev.sarissa.internal.commit;

import dev.sarissa.internal.commit.Marks.Turn;
import dev.sarissa.internal.storage.runtime.Environment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a writer that loses race after race from starving. It leaves a mark, which the others see in the listing that
 * ends each of their commits, and they queue behind it. Turns are a courtesy: no safety rule depends on them, and a
 * dead writer's mark is removed when its lease ends. One thread at a time uses an instance.
 */
final class Turns {
    private static final long LEASE_MILLIS_MIN = 1_000;
    private static final long LEASE_MILLIS_MAX = 600_000;
    private static final long POLL_MILLIS_MAX = 250;

    private final Arbiter arbiter;
    private final Environment environment;
    private @Nullable Turn held;

    Turns(Arbiter arbiter, Environment environment) {
        this.arbiter = arbiter;
        this.environment = environment;
    }

    Arbiter arbiter() {
        return arbiter;
    }

    /** Whether the last listing showed a writer ahead of this one. */
    boolean othersAreWaiting() {
        return held == null && !arbiter.lastTurns().isEmpty();
    }

    /** Joins the queue and waits to be first. The lease is a multiple of the time that an attempt is likely to take. */
    void await(long attemptMillis) {
        List<Turn> queue = arbiter.turns();
        Turn ours = held;
        if (ours == null || !queue.contains(ours)) {
            long ticket = queue.isEmpty() ? 0 : queue.get(queue.size() - 1).ticket() + 1;
            long lease = Math.min(LEASE_MILLIS_MAX, LEASE_MILLIS_MIN + 4 * Math.max(0, attemptMillis));
            ours = new Turn(ticket, environment.randomLong() >>> 8, lease);
            held = ours;
            arbiter.addTurn(ours);
        }
        while (!queue.isEmpty() && Turn.ORDER.compare(queue.get(0), ours) < 0) {
            queue = outlast(queue.get(0));
        }
    }

    /** Waits until a turn is over or its lease has ended, and returns the queue after it. */
    private List<Turn> outlast(Turn first) {
        for (long waited = 0; waited < Math.min(first.leaseMillis(), LEASE_MILLIS_MAX); ) {
            long pause = Math.min(POLL_MILLIS_MAX, 1 + waited / 4);
            long start = environment.nowMillis();
            environment.sleep(pause);
            List<Turn> queue = arbiter.turns();
            if (!queue.contains(first)) {
                return queue;
            }
            waited += Math.max(pause, environment.nowMillis() - start);
        }
        arbiter.removeTurn(first);
        return arbiter.turns();
    }

    /** Leaves the queue. It cannot fail a commit that has landed. */
    void release() {
        Turn ours = held;
        if (ours != null) {
            held = null;
            arbiter.removeTurn(ours);
        }
    }
}
